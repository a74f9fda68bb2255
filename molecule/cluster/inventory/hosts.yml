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
          openlineage_spool_max_mb: 2
        large:
          airflow_worker_concurrency: 3
marquez:
  hosts:
    graph:
git_server:
  hosts:
    office:
