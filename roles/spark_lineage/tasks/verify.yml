---
- name: A tiny job proves Spark's lineage
  ansible.builtin.import_role:
    name: lineage.stack._common
    tasks_from: prove_engine
  vars:
    _common_engine: spark_lineage
