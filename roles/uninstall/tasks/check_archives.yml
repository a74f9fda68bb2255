---
- name: The host has the backup's programs
  ansible.builtin.import_role:
    name: lineage.stack.backup
    tasks_from: programs

- name: No data goes without an archive
  lineage.stack.backup_before_uninstall:
    job: "{{ __uninstall_settings.value.jobs[item] }}"
    at_stake: "{{ __uninstall_settings.value.at_stake[item] }}"
    state: possible
  loop: "{{ __uninstall_settings.value.archived if 'databases' in __uninstall_settings.value.remove else [] }}"
