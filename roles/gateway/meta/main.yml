---
galaxy_info:
  author: Lineage Stack contributors
  description: Put nginx with TLS in front of Marquez and of Airflow's UI
  license: Apache-2.0
  min_ansible_version: "2.19"
dependencies: [lineage.stack._common]
