---
stack_environment: celery
airflow_version: 2.11.2
airflow_dags: {path: ../../lifecycle/code/dags}
airflow_worker_concurrency: 2
airflow_config:
  scheduler: {parsing_processes: 1}
# Too few for a scheduler, a webserver and the worker, so PgBouncer is on.
postgresql_config: {max_connections: 60}
lineage_metrics_enabled: true
