---
galaxy_info:
  author: Lineage Stack contributors
  description: Run Marquez, its web UI and its PostgreSQL in containers
  license: Apache-2.0
  min_ansible_version: "2.19"
dependencies: [lineage.stack._common]
