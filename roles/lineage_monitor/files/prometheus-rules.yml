---
# For the relays' /metrics, and for the monitor's file in the node exporter's textfile folder.
groups:
  - name: lineage-relay
    rules:
      - alert: LineageRelayDown
        expr: up{job="lineage-relay"} == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: The relay at {{ $labels.instance }} does not answer. Events wait in its spool.

      - alert: LineageDeliveryLate
        expr: lineage_relay_oldest_event_age_seconds > 300 unless lineage_relay_catching_up == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Events for {{ $labels.connection }} have waited for {{ $value | humanizeDuration }}, and are not draining.

      - alert: LineageSpoolNearlyFull
        expr: lineage_relay_backlog_bytes / lineage_relay_max_bytes > 0.8
        labels: {severity: critical}
        annotations:
          summary: The spool of {{ $labels.connection }} is {{ $value | humanizePercentage }} full. Beyond its limit, events drop.

      - alert: LineageEventsDropped
        expr: increase(lineage_relay_dropped_total[1h]) > 0
        labels: {severity: critical}
        annotations:
          summary: Events for {{ $labels.connection }} were lost. Check the spool's limit and its disk.

      - alert: LineageEventsSetAside
        expr: lineage_relay_set_aside_events > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.connection }} refused {{ $value }} events. Run lineage-agent status."

  - name: lineage-monitor
    rules:
      # These two take their severity from the check. With "for", the monitor's patience would count twice.
      - alert: LineageCheckBreached
        expr: lineage_check_status == 1
        annotations:
          summary: The check {{ $labels.check }} found a problem.

      - alert: LineageCheckUnknown
        expr: lineage_check_status == 2
        annotations:
          summary: The check {{ $labels.check }} could not measure.

      - alert: LineageCheckOverdue
        expr: time() - lineage_check_timestamp_seconds > 2 * lineage_check_interval_seconds + 300
        for: 20m  # after a boot, the timers wait for up to 15 minutes
        labels: {severity: critical}
        annotations:
          summary: The check {{ $labels.check }} has not run for {{ $value | humanizeDuration }}.

      - alert: LineageMonitorMissing
        expr: absent(lineage_check_status)
        for: 20m
        labels: {severity: critical}
        annotations:
          summary: No host exports the monitor's metrics. Check the node exporter's textfile folder.
