---
- name: Trino can take the listener
  lineage.stack.trino_listener:
    state: checked
    listener: "{{ __trino_lineage_settings.listener }}"
    service: "{{ __trino_lineage_settings.service }}"
  when: __trino_lineage_settings.enabled
