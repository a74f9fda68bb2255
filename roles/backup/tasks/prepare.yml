---
- name: The backup's settings are known
  lineage.stack.settings:
    role: backup
  register: __backup_settings

- name: The programs that a backup needs are installed
  lineage.stack.packages:
    names: "{{ __backup_config.packages }}"
    network: "{{ __backup_config.network }}"
  when: __backup_config.packages | difference(__stack_host_facts.packages | default([])) | length > 0

- name: The keys that encrypt and carry the copies are known
  lineage.stack.backup_keys:
    login_user: "{{ ansible_user | default(omit) }}"
    keeps: "{{ __backup_config.components | length > 0 }}"
    sends: "{{ __backup_config.peer is not none }}"
    needed_by: "{{ __backup_config.needs_key }}"
  register: __backup_keys
