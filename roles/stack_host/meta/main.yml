---
galaxy_info:
  author: Lineage Stack contributors
  description: Check a host, and prepare it for the other roles
  license: Apache-2.0
  min_ansible_version: "2.19"
dependencies: [lineage.stack._common]
