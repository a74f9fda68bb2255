---
- name: The settings are known
  lineage.stack.settings:
    role: uninstall
  register: __uninstall_settings

- name: The host belongs to no other environment
  lineage.stack.uninstall:
    environment: "{{ __uninstall_settings.value.environment }}"
    backup_folder: "{{ __uninstall_settings.value.backup_folder }}"
    state: checked
  register: __uninstall_host

- name: Airflow has ended its tasks
  ansible.builtin.import_role:
    name: lineage.stack.rollback
    tasks_from: stop
  vars:
    __rollback_turns: "{{ __uninstall_settings.value.turns if __uninstall_host.ours else [[], []] }}"

- name: The units and the software are gone
  lineage.stack.uninstall:
    environment: "{{ __uninstall_settings.value.environment }}"
    remove: "{{ __uninstall_settings.value.remove }}"
    airflow: "{{ __uninstall_settings.value.airflow }}"
    databases: "{{ __uninstall_settings.value.databases }}"
    marquez_data: "{{ __uninstall_settings.value.marquez_data }}"
    backup_folder: "{{ __uninstall_settings.value.backup_folder }}"
    state: absent
