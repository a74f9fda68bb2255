---
# The test starts the units itself. Their timers fire once a day, so that they do not get in its way.
_monitor_postgres: &postgres
  database: {host: 127.0.0.1, name: shop, user: shop, password: shop-test-password}
  schema: watched
  table: Order "lines" 100%
  host: solo
  at: "04:44"
_monitor_duckdb: &duckdb
  database: {path: /var/lib/airflow/watched 100%.duckdb}
  table: Order "lines" 100%
  host: solo
  at: "04:44"

lineage_checks:
  - {<<: *postgres, name: pg-fresh, kind: freshness, column: at, sla_minutes: 90}
  - {<<: *postgres, name: pg-volume, kind: volume, min_periods: 1}
  - {<<: *postgres, name: pg-drift, kind: schema-drift}
  - {<<: *postgres, name: pg-nulls, kind: distribution, column: who, severity: warning}
  - {<<: *duckdb, name: duck-fresh, kind: freshness, column: at, sla_minutes: 90}
  - {<<: *duckdb, name: duck-volume, kind: volume, min_periods: 1}
  - {<<: *duckdb, name: duck-drift, kind: schema-drift}
  - {<<: *duckdb, name: duck-nulls, kind: distribution, column: who, severity: warning}

lineage_monitor_patience_seconds: 0
# The test machine's disk is not the test's concern.
lineage_monitor_disk: {warning_percent: 100, critical_percent: 100}
lineage_alerts:
  webhook: {url: "http://127.0.0.1:18480/alerts"}
  email: {host: 127.0.0.1, port: 18425, security: none, sender: monitor@example.test, to: [data@example.test]}
