---
airflow_config:
  core: {parallelism: 3}
airflow_lineage: {namespace: engines}
