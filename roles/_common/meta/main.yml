---
galaxy_info:
  author: Lineage Stack contributors
  description: Tasks and defaults that the other roles share
  license: Apache-2.0
  min_ansible_version: "2.19"
