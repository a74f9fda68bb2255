---
- name: The settings are known
  lineage.stack.settings:
    role: backup
  register: __backup_settings

- name: The programs that a backup needs are installed
  lineage.stack.packages:
    names: "{{ __backup_config.packages }}"
    network: "{{ __backup_config.network }}"
  when: __backup_config.packages | length > 0
