---
airflow:
  hosts:
    flow:
marquez:
  hosts:
    graph:
all:
  vars:
    stack_environment: recovery
    airflow_dags: {path: dags}
    airflow_config:
      core: {parallelism: 2}
