---
# A host in a multi-host stack gets only the packages that its own roles install.
sandbox_bare: [flow, graph]

stack_environment: recovery
airflow_dags: {path: ../../upgrade/dags}
airflow_config:
  core: {parallelism: 2}
