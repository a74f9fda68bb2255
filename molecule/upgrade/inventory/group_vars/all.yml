---
stack_environment: upgrade
airflow_version: 2.11.2
airflow_dags: {path: ../dags}
airflow_config:
  core: {parallelism: 2}
gateway_enabled: true
