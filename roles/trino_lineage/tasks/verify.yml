---
- name: A tiny query proves Trino's lineage
  ansible.builtin.import_role:
    name: lineage.stack._common
    tasks_from: prove_engine
  vars:
    _common_engine: trino_lineage
