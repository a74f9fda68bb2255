---
galaxy_info:
  author: Lineage Stack contributors
  description: Run the canary DAG, and read that run back from the backend
  license: Apache-2.0
  min_ansible_version: "2.19"
dependencies: [lineage.stack._common]
