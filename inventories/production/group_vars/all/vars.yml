---
# docs/reference/variables.md lists every variable. The vault_ ones are in vault.yml.
stack_environment: production  # also the namespace of the jobs in Marquez

airflow_version: 3.3.2
airflow_dags:
  git: https://git.example.com/data/dags.git
  version: v1.4.0
airflow_config:
  core:
    parallelism: 32
airflow_connections:
  - id: warehouse
    type: postgres
    host: warehouse.example.com
    schema: analytics
    login: airflow
    password: "{{ vault_warehouse_password }}"

# Staging posts its events with this token, and reads its canary's run back with this login.
gateway_producers:
  staging: "{{ vault_staging_token }}"
gateway_readers:
  staging: "{{ vault_staging_reader_password }}"
