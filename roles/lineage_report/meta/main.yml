---
galaxy_info:
  author: Lineage Stack contributors
  description: Write one HTML page about the last days' lineage on the controller
  license: Apache-2.0
  min_ansible_version: "2.19"
dependencies: [lineage.stack._common]
