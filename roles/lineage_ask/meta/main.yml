---
galaxy_info:
  author: Lineage Stack contributors
  description: Ask the graph about a dataset or a column
  license: Apache-2.0
  min_ansible_version: "2.19"
dependencies: [lineage.stack._common]
