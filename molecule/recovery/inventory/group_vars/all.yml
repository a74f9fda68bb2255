---
stack_environment: recovery
airflow_dags: {path: ../../lifecycle/code/dags}
airflow_config:
  core: {parallelism: 2}
