---
galaxy_info:
  author: Lineage Stack contributors
  description: Remove the stack's units and software
  license: Apache-2.0
  min_ansible_version: "2.19"
dependencies: [lineage.stack._common]
