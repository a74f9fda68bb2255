---
galaxy_info:
  author: Lineage Stack contributors
  description: Fill the examples' warehouse, and run the example DAGs
  license: Apache-2.0
  min_ansible_version: "2.19"
dependencies: [lineage.stack._common]
