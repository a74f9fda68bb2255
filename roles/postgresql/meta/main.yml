---
galaxy_info:
  author: Lineage Stack contributors
  description: Run PostgreSQL from the system's packages
  license: Apache-2.0
  min_ansible_version: "2.19"
dependencies: [lineage.stack._common]
