---
# "make demo" adds the host's address and login from .sandbox/demo/hosts.yml.
airflow:
  hosts:
    demo:
marquez:
  hosts:
    demo:
all:
  vars:
    stack_environment: sandbox
    lineage_examples_enabled: true
    lineage_examples_run: true
    airflow_lineage:
      extractors: [lineage_agent.airflow_lineage.extractor.PostgresExtractor]
