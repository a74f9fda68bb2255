---
airflow:
  hosts:
    flow:
marquez:
  hosts:
    graph:
all:
  vars:
    airflow_dags: {path: dags}
    airflow_config:
      core: {parallelism: 3}
      scheduler: {scheduler_health_check_threshold: 15}
      dag_processor: {health_check_threshold: 15}
    openlineage_connections:
      marquez: {timeout: 3}
      catalog: {host: 127.0.0.1, port: 9000, path: /openapi/openlineage, scheme: http, token: "catalog-token\n"}
    airflow_lineage:
      connection: [marquez, catalog]
      namespace: faults
      file: /srv/lineage/emitted.jsonl
    airflow_variables:
      kept: a secret
    gateway_producers:
      staging: 'Staging-"token"-$x;\d+.*'
    gateway_readers:
      ada: "pass: wörd $1"
