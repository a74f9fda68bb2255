---
# Generated from the argument specs by python docs/generate_variables.py.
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
