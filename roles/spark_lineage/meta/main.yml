---
galaxy_info:
  author: Lineage Stack contributors
  description: Give a Spark that is already there the OpenLineage listener
  license: Apache-2.0
  min_ansible_version: "2.19"
dependencies: [lineage.stack._common]
