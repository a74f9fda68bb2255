---
- name: A tiny query proves Trino's lineage
  ansible.builtin.include_role:
    name: lineage.stack.lineage_verify
    tasks_from: engine
  vars:
    __lineage_verify_engine: trino_lineage
