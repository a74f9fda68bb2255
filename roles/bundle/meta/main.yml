---
galaxy_info:
  author: Lineage Stack contributors
  description: Make a bundle of wheels and images, and give a host its wheels
  license: Apache-2.0
  min_ansible_version: "2.19"
dependencies: [lineage.stack._common]
