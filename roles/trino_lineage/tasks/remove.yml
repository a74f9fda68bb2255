---
- name: Trino is as it was without lineage
  lineage.stack.trino_listener:
    state: absent
    service: "{{ lookup('lineage.stack.settings', 'trino_lineage', 'service') }}"
