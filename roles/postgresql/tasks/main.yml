---
- name: The inventory and the host are checked
  ansible.builtin.import_role:
    name: lineage.stack._common
    tasks_from: check
  vars:
    _common_role: postgresql

- name: The host has its record and its CAs
  ansible.builtin.import_role:
    name: lineage.stack.stack_host
    tasks_from: deploy

- name: PostgreSQL runs
  ansible.builtin.import_tasks: install.yml
