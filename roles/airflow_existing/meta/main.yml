---
galaxy_info:
  author: Lineage Stack contributors
  description: Switch lineage on for an Airflow that was already there
  license: Apache-2.0
  min_ansible_version: "2.19"
dependencies: [lineage.stack._common]
