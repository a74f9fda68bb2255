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
    lineage_datasets:
      - {name: shop.raw.customers, owners: [crm], description: One row for each customer.}
      - {name: shop.raw.customers.email, tags: [pii]}
      - {name: "shop.raw.customers.*_name", tags: [pii]}
      - {name: "shop.analytics.*", owners: [analytics]}
    lineage_tags:
      - {name: pii, description: Tells who a person is., forbidden_in: [analytics.customer_segments]}
