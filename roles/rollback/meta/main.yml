---
galaxy_info:
  author: Lineage Stack contributors
  description: Save the way back from an upgrade, and take it
  license: Apache-2.0
  min_ansible_version: "2.19"
dependencies: [lineage.stack._common]
