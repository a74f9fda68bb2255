---
- name: The settings are known
  lineage.stack.settings:
    role: trino_lineage
  register: __trino_lineage_settings

- name: Trino can take the listener
  lineage.stack.trino_listener:
    state: checked
    listener: "{{ __trino_lineage_settings.value.listener }}"
    service: "{{ __trino_lineage_settings.value.service }}"
  when: __trino_lineage_settings.value.enabled
