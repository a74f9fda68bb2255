---
galaxy_info:
  author: Lineage Stack contributors
  description: Back up the databases and secrets, now or on a timer
  license: Apache-2.0
  min_ansible_version: "2.19"
dependencies: [lineage.stack._common]
