---
galaxy_info:
  author: Lineage Stack contributors
  description: Serve the stack's metrics to a Prometheus, and write its scrape configuration
  license: Apache-2.0
  min_ansible_version: "2.19"
dependencies: [lineage.stack._common]
