---
airflow_config:
  core: {parallelism: 3}
airflow_lineage:
  namespace: engines
  extractors: [lineage_agent.airflow_lineage.extractor.PostgresExtractor]
