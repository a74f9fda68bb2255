---
rule_files: [../../../roles/lineage_monitor/files/prometheus-rules.yml]
evaluation_interval: 1m
tests:
  - name: a sound stack raises nothing, also with a short outage and a check that was put off
    interval: 1m
    input_series:
      - {series: 'up{job="lineage-relay"}', values: 1x20 0 0 1x60}
      - {series: 'up{job="other"}', values: 0x80}
      - {series: lineage_relay_oldest_event_age_seconds, values: 0+60x7 0x80}
      - {series: lineage_relay_backlog_bytes, values: 79x80}
      - {series: lineage_relay_max_bytes, values: 100x80}
      - {series: lineage_relay_dropped_total, values: 7x80}
      - {series: lineage_relay_set_aside_events, values: 0x80}
      - {series: 'lineage_check_status{check="a"}', values: 0x80}
      - {series: 'lineage_check_status{check="b"}', values: 3x80}
      - {series: 'lineage_check_timestamp_seconds{check="a"}', values: 0+60x80}
      - {series: 'lineage_check_interval_seconds{check="a"}', values: 300x80}
      - {series: 'lineage_check_timestamp_seconds{check="without-timer"}', values: 0x80}
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertstate="firing"}[2h])
        eval_time: 70m
        exp_samples: []

  - name: each fault of a relay raises its alert
    interval: 1m
    input_series:
      - {series: 'up{job="lineage-relay", instance="a:1"}', values: 0x30}
      - {series: 'lineage_relay_oldest_event_age_seconds{connection="m"}', values: 0+60x30}
      - {series: 'lineage_relay_catching_up{connection="m"}', values: 0x30}
      - {series: 'lineage_relay_oldest_event_age_seconds{connection="draining"}', values: 9000-60x30}
      - {series: 'lineage_relay_catching_up{connection="draining"}', values: 1x30}
      - {series: 'lineage_relay_backlog_bytes{connection="m"}', values: 90x30}
      - {series: 'lineage_relay_max_bytes{connection="m"}', values: 100x30}
      - {series: 'lineage_relay_dropped_total{connection="m"}', values: 0x10 1x20}
      - {series: 'lineage_relay_set_aside_events{connection="m"}', values: 2x30}
    alert_rule_test:
      - alertname: LineageRelayDown
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: critical, job: lineage-relay, instance: "a:1"}
            exp_annotations: {summary: "The relay at a:1 does not answer. Events wait in its spool."}
      - alertname: LineageDeliveryLate
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: critical, connection: m}
            exp_annotations: {summary: "Events for m have waited for 20m 0s, and are not draining."}
      - alertname: LineageSpoolNearlyFull
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: critical, connection: m}
            exp_annotations: {summary: "The spool of m is 90% full. Beyond its limit, events drop."}
      - alertname: LineageEventsDropped
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: critical, connection: m}
            exp_annotations: {summary: Events for m were lost. Check the spool's limit and its disk.}
      - alertname: LineageEventsSetAside
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, connection: m}
            exp_annotations: {summary: m refused 2 events. Run lineage-agent status.}
      - alertname: LineageMonitorMissing
        eval_time: 21m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "No host exports the monitor's metrics. Check its timers, and the way to Prometheus."}

  - name: each fault of a check raises its alert, with the check's severity
    interval: 1m
    input_series:
      - {series: 'lineage_check_status{check="a", severity="warning"}', values: 1x60}
      - {series: 'lineage_check_status{check="b", severity="critical"}', values: 2x60}
      - {series: 'lineage_check_timestamp_seconds{check="a"}', values: 0x60}
      - {series: 'lineage_check_interval_seconds{check="a"}', values: 300x60}
    alert_rule_test:
      - alertname: LineageCheckBreached
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: warning, check: a}
            exp_annotations: {summary: The check a found a problem.}
      - alertname: LineageCheckUnknown
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: critical, check: b}
            exp_annotations: {summary: The check b could not measure.}
      - {alertname: LineageCheckOverdue, eval_time: 30m, exp_alerts: []}
      - alertname: LineageCheckOverdue
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: critical, check: a}
            exp_annotations: {summary: The check a has not run for 40m 0s.}

  - name: each fault of the other targets raises its alert, and another system's targets raise none
    interval: 1m
    input_series:
      - {series: 'up{job="marquez", instance="a", source="marquez"}', values: 0x30}
      - {series: 'up{job="postgresql", instance="theirs"}', values: 0x30}
      - {series: 'pg_up{instance="a", source="postgresql/airflow"}', values: 0x30}
      - {series: 'pg_up{instance="theirs"}', values: 0x30}
      - {series: 'pg_stat_database_numbackends{source="postgresql/marquez", datname="a"}', values: 50x30}
      - {series: 'pg_stat_database_numbackends{source="postgresql/marquez", datname="b"}', values: 45x30}
      - {series: 'pg_settings_max_connections{source="postgresql/marquez"}', values: 100x30}
      - {series: 'airflow_scheduler_heartbeat_total{source="airflow", environment="a", instance="1"}', values: 9x30}
      - {series: 'airflow_scheduler_heartbeat_total{source="airflow", environment="b", instance="2"}', values: 9x30}
      - {series: 'airflow_scheduler_heartbeat_total{source="airflow", environment="b", instance="3"}', values: 0+9x30}
    alert_rule_test:
      - alertname: LineageTargetDown
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical, job: marquez, instance: a, source: marquez}
            exp_annotations: {summary: a gives no metrics for marquez.}
      - alertname: LineageDatabaseDown
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical, instance: a, source: postgresql/airflow}
            exp_annotations: {summary: a cannot reach the database postgresql/airflow.}
      - alertname: LineageDatabaseNearlyFull
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, source: postgresql/marquez}
            exp_annotations: {summary: 95% of the connections of postgresql/marquez are in use.}
      - alertname: LineageSchedulerSilent
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical, environment: a}
            exp_annotations: {summary: No scheduler of a has a heartbeat.}
