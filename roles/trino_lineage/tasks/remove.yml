---
- name: The way to restart Trino is known
  lineage.stack.settings:
    role: trino_lineage
    view: service
  register: __trino_lineage_service

- name: Trino is as it was without lineage
  lineage.stack.trino_listener:
    state: absent
    service: "{{ __trino_lineage_service.value }}"
