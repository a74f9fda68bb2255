---
# For the targets of the stack's scrape configuration. The first two groups also fit targets of your own.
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
          summary: No host exports the monitor's metrics. Check its timers, and the way to Prometheus.

  - name: lineage-stack
    rules:
      - alert: LineageTargetDown
        expr: up{job=~"airflow|marquez|postgresql|lineage-monitor", source!=""} == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} gives no metrics for {{ $labels.source }}."

      - alert: LineageDatabaseDown
        expr: pg_up{source=~"postgresql/.+"} == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot reach the database {{ $labels.source }}."

      - alert: LineageDatabaseNearlyFull
        expr: >-
          sum without (datname) (pg_stat_database_numbackends{source=~"postgresql/.+"}) / pg_settings_max_connections > 0.9
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the connections of {{ $labels.source }} are in use."

      - alert: LineageSchedulerSilent
        expr: sum by (environment) (increase(airflow_scheduler_heartbeat_total{source="airflow"}[2m])) == 0
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: No scheduler of {{ $labels.environment }} has a heartbeat.
