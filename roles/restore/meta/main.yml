---
galaxy_info:
  author: Lineage Stack contributors
  description: Put a backup's databases and secrets back
  license: Apache-2.0
  min_ansible_version: "2.19"
dependencies: [lineage.stack._common]
