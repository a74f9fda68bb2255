---
galaxy_info:
  author: Lineage Stack contributors
  description: Run PgBouncer in front of Airflow's database
  license: Apache-2.0
  min_ansible_version: "2.19"
dependencies: [lineage.stack._common]
