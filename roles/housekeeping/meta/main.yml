---
galaxy_info:
  author: Lineage Stack contributors
  description: Bound logs, releases and history, and close the runs that Marquez reopened
  license: Apache-2.0
  min_ansible_version: "2.19"
dependencies: [lineage.stack._common]
