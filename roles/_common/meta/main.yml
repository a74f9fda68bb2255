---
galaxy_info:
  author: Lineage Stack contributors
  description: Let an inventory refer to the other roles' defaults
  license: Apache-2.0
  min_ansible_version: "2.19"
