---
galaxy_info:
  author: Lineage Stack contributors
  description: Install the lineage-agent command in an environment of its own
  license: Apache-2.0
  min_ansible_version: "2.19"
dependencies: [lineage.stack._common]
