---
- name: There is a key to encrypt the backup's copies with
  lineage.stack.backup_keys:
    login_user: "{{ ansible_user | default(omit) }}"
    needed_by: "{{ __backup_config.needs_key }}"
  when: __backup_config.needs_key | length > 0 and _common_host is not unreachable
