---
requires_ansible: ">=2.19.0"
# The action shows progress during a long task, and has an error printed once.
plugin_routing:
  modules:
    airflow_content: &routed {action_plugin: lineage.stack.module}
    airflow_database: *routed
    airflow_existing: *routed
    airflow_existing_verify: *routed
    airflow_import_test: *routed
    airflow_remote_check: *routed
    airflow_switch: *routed
    backup_before_uninstall: *routed
    backup_keys: *routed
    backup_receiver: *routed
    bundle: *routed
    critical_problems: *routed
    duplicate_datasets: *routed
    engine_verify: *routed
    example_runs: *routed
    example_warehouse: *routed
    gateway_logins: *routed
    git_snapshot: *routed
    host_certificate: *routed
    host_check: *routed
    host_memory: *routed
    host_status: *routed
    lineage_audit: *routed
    lineage_question: *routed
    marquez_resend: *routed
    openlineage_receipts: *routed
    openlineage_test: *routed
    openlineage_verify: *routed
    paused_units: *routed
    python_lock: *routed
    relay_resend: *routed
    retired_relays: *routed
    rollback_dump: *routed
    rollback_files: *routed
    secrets: *routed
    trino_listener: *routed
    uninstall: *routed
