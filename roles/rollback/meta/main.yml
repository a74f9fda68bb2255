---
galaxy_info:
  author: Lineage Stack contributors
  description: Save a rollback point before an upgrade, and return to it
  license: Apache-2.0
  min_ansible_version: "2.19"
dependencies: [lineage.stack._common]
