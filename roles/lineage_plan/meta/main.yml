---
galaxy_info:
  author: Lineage Stack contributors
  description: Say what the inventory's DAGs and dbt projects would do to the lineage
  license: Apache-2.0
  min_ansible_version: "2.19"
dependencies: [lineage.stack._common]
