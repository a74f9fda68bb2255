---
galaxy_info:
  author: Lineage Stack contributors
  description: Watch hosts, lineage and tables from timers, and alert
  license: Apache-2.0
  min_ansible_version: "2.19"
dependencies: [lineage.stack._common]
