---
galaxy_info:
  author: Lineage Stack contributors
  description: Run a Docker engine, installing one if there is none
  license: Apache-2.0
  min_ansible_version: "2.19"
dependencies: [lineage.stack._common]
