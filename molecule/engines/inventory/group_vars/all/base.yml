---
# The tests compare this host with how its owner left it.
sandbox_bare: [legacy]

airflow_config:
  core: {parallelism: 3}
airflow_lineage:
  namespace: engines
  extractors: [lineage_agent.airflow_lineage.extractor.PostgresExtractor]
  # Marquez rewrites the events that it gives back, and the tests need them as they were sent.
  file: /var/log/airflow/lineage.jsonl
