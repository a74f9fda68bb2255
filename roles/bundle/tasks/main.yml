---
- name: The inventory and the host are checked
  ansible.builtin.import_role:
    name: lineage.stack._common
    tasks_from: check
  vars:
    _common_role: bundle

- name: The host has the bundle's wheels
  ansible.builtin.import_tasks: deploy.yml
