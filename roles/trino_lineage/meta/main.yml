---
galaxy_info:
  author: Lineage Stack contributors
  description: Register the OpenLineage listener on a Trino coordinator that is already there
  license: Apache-2.0
  min_ansible_version: "2.19"
dependencies: [lineage.stack._common]
