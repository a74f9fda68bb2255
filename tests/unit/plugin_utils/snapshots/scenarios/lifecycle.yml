---
airflow:
  hosts:
    solo:
marquez:
  hosts:
    solo:
all:
  vars:
    airflow_version: 2.11.2
    airflow_dags: {path: dags}
    airflow_config:
      core: {parallelism: 2}
    airflow_lineage: {namespace: lifecycle}
    gateway_enabled: true
    backup_keep: 2
