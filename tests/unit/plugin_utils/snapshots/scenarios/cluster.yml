---
airflow:
  children:
    airflow_db:
      hosts:
        main:
    airflow_scheduler:
      hosts:
        main:
        standby:
    airflow_webserver:
      hosts:
        main:
        standby:
    airflow_worker:
      hosts:
        small:
          airflow_worker_concurrency: 1
          airflow_worker_queues: [reports]
        large:
          airflow_worker_concurrency: 3
marquez:
  hosts:
    graph:
all:
  vars:
    stack_environment: cluster
    airflow_executor: celery
    airflow_config:
      dag_processor: {parsing_processes: 1}
    airflow_dags:
      git: git@graph:dags.git
      version: v1
      subdir: dags
      deploy_key: the text of a PRIVATE KEY
