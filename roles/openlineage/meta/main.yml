---
galaxy_info:
  author: Lineage Stack contributors
  description: Run a spool and a relay for each connection that this host's producers use
  license: Apache-2.0
  min_ansible_version: "2.19"
dependencies: [lineage.stack._common]
