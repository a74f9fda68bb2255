---
galaxy_info:
  author: Lineage Stack contributors
  description: Give the host a private CA and a certificate that renews itself
  license: Apache-2.0
  min_ansible_version: "2.19"
dependencies: [lineage.stack._common]
