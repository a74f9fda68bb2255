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
