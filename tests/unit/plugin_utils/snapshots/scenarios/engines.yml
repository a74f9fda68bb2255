---
airflow:
  hosts:
    solo:
marquez:
  hosts:
    solo:
spark:
  hosts:
    solo:
airflow_existing:
  hosts:
    legacy:
  vars:
    airflow_existing_virtualenv: /srv/airflow/venv
    airflow_existing_home: /srv/airflow/home
    airflow_existing_units: [airflow-scheduler]
    airflow_lineage: {namespace: engines}
trino_coordinator:
  hosts:
    query:
all:
  vars:
    airflow_config:
      core: {parallelism: 3}
    airflow_lineage:
      namespace: engines
      extractors: [lineage_agent.airflow_lineage.extractor.PostgresExtractor]
      file: /var/log/airflow/lineage.jsonl
    airflow_packages: [apache-airflow-providers-apache-spark==6.3.4]
    airflow_dags: {path: dags}
    airflow_connections:
      - {id: spark_local, type: spark, host: "local[1]"}
    lineage_examples_enabled: true
    lineage_examples_database: {password: shop-test-password}
    lineage_examples_scheduled: false
    lineage_examples_run: true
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
    lineage_monitor_disk: {warning_percent: 100, critical_percent: 100}
    lineage_alerts:
      webhook: {url: "http://127.0.0.1:18480/alerts"}
      email: {host: 127.0.0.1, port: 18425, security: none, sender: monitor@example.test, to: [data@example.test]}
    openlineage_aliases:
      - from: {namespace: "postgres://192.0.2.7:5432"}
        to: {namespace: "postgres://crm.example.com:5432"}
      - from: {namespace: "postgres://crm.example.com:5432", name: "crm.*"}
        to: {name: "crm.public.*"}
