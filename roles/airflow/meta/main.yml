---
galaxy_info:
  author: Lineage Stack contributors
  description: Run Airflow with the OpenLineage provider under systemd
  license: Apache-2.0
  min_ansible_version: "2.19"
dependencies: [lineage.stack._common]
