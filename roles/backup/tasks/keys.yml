---
- name: The keys that encrypt and carry the backups' copies are known
  lineage.stack.backup_keys:
    login_user: "{{ ansible_user | default(omit) }}"
    keeps: "{{ __backup_config.components | length > 0 }}"
    sends: "{{ __backup_config.peer is not none }}"
    needed_by: "{{ __backup_config.needs_key }}"
  register: __backup_keys
