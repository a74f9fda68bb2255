---
# Generated from the argument specs by python docs/generate_variables.py.
airflow_version: "3.3.2"
airflow_port: 8080
airflow_config: {}
airflow_env: {}
airflow_dags: {"subdir": ".", "follow": false, "follow_seconds": 60, "layout": "auto"}
airflow_plugins: {}
airflow_modules: {}
airflow_local_settings: {}
airflow_packages: []
airflow_dbt: {"packages": []}
airflow_system_packages: []
airflow_database: {"port": 5432, "name": "airflow", "user": "airflow", "canary_name": "lineage_canary"}
airflow_adopt: "{{ false }}"
airflow_admin: {"username": "admin"}
airflow_lineage: {"enabled": true, "delivery": "relay", "console": false, "source_code": false, "extractors": [], "custom_run_facets": [], "disabled_operators": []}
airflow_writable_paths: []
airflow_unit_overrides: {}
airflow_run_as_users: []
airflow_worker_queues: ["default"]
airflow_worker_concurrency: 8
airflow_drain_timeout: 3600
airflow_restart_batch: 1
airflow_users: []
airflow_connections: []
airflow_variables: {}
airflow_pools: []
airflow_prune: []
airflow_existing_units: []
airflow_existing_replace_transport: "{{ false }}"
airflow_existing_restart: "{{ true }}"
backup_enabled: "{{ true }}"
backup_schedule: "02:30"
backup_dir: "/var/backups/lineage-stack"
backup_keep: 14
bundle_systems: ["debian-12", "debian-13"]
bundle_architecture: "x86_64"
gateway_airflow_port: 8443
gateway_marquez_port: 5443
gateway_report_port: 8444
gateway_token_generation: 1
gateway_groups: {"readers": [], "editors": [], "admins": []}
housekeeping_log_days: 30
housekeeping_keep_releases: 3
housekeeping_schedule: "03:30"
housekeeping_close_runs: "{{ true }}"
lineage_ask_format: "tree"
lineage_examples_enabled: "{{ false }}"
lineage_examples_database: {"name": "shop", "user": "shop"}
lineage_examples_run: "{{ false }}"
lineage_examples_scheduled: "{{ true }}"
lineage_examples_timeout: 600
lineage_metrics_enabled: "{{ false }}"
lineage_metrics_port: 9443
lineage_metrics_statsd_port: 9125
lineage_metrics_prometheus: {"group": "prometheus"}
lineage_monitor_every_minutes: 240
lineage_monitor_updated_hours: 24
lineage_monitor_stale_hours: 48
lineage_monitor_ignore: []
lineage_monitor_canary: "{{ true }}"
lineage_monitor_canary_timeout: 600
lineage_monitor_patience_seconds: 60
lineage_monitor_disk: {"warning_percent": 85, "critical_percent": 95, "paths": []}
lineage_monitor_certificate_days: 21
lineage_monitor_backup_hours: 26
lineage_monitor_deadman_allow_http: "{{ false }}"
lineage_monitor_keep_days: 30
lineage_monitor_metrics_dir: "/var/lib/prometheus/node-exporter"
lineage_monitor_duckdb: "{{ false }}"
lineage_alerts: {}
lineage_datasets: []
lineage_tags: []
lineage_checks: []
lineage_plan: "show"
lineage_plan_accept: []
lineage_report_path: "lineage-report.html"
lineage_report_days: 7
lineage_report_stale_hours: 48
lineage_verify_enabled: "{{ true }}"
lineage_verify_timeout: 300
lineage_verify_event_timeout: 30
lineage_verify_dags: []
lineage_verify_survey_timeout: 60
lineage_audit_hours: 24
lineage_verify_not_twins: []
marquez_image: "marquezproject/marquez:0.51.1"
marquez_web_image: "marquezproject/marquez-web:0.51.1"
marquez_db_image: "postgres:16"
marquez_web_enabled: "{{ true }}"
marquez_port: 5000
marquez_admin_port: 5001
marquez_web_port: 3000
marquez_intake_port: 5002
marquez_local_users: []
marquez_data_dir: "/var/lib/marquez"
marquez_database: {"port": 5432, "name": "marquez", "user": "marquez"}
marquez_pool_size: 16
marquez_log_level: "INFO"
marquez_db_config: {}
openlineage_connections: {}
openlineage_aliases: []
openlineage_keep_days: 14
openlineage_relay_port: 5010
pgbouncer_port: 6432
postgresql_port: 5432
redis_port: 6379
restore_on_host: "{{ false }}"
restore_confirm: "{{ false }}"
restore_pause_dags: "{{ true }}"
restore_resend_events: "{{ true }}"
rollback_component: "airflow"
rollback_confirm: "{{ false }}"
rollback_pause_dags: "{{ true }}"
spark_lineage: {"enabled": true, "delivery": "relay", "overrides": {}, "version": "1.53.0", "repository": "https://repo.maven.apache.org/maven2"}
stack_allow: []
stack_no_proxy: []
stack_check_resources: "{{ true }}"
tls_generation: 1
trino_lineage: {"enabled": true, "delivery": "relay", "query_types": ["ALTER_TABLE_EXECUTE", "DATA_DEFINITION", "DELETE", "INSERT", "MERGE", "UPDATE"], "include_select": false, "join_catalogs": true, "overrides": {}, "restart": false, "restart_timeout": 300, "unit": "trino.service", "client": {"user": "lineage-verify"}}
