---
- name: The inventory and the host are checked
  ansible.builtin.import_role:
    name: lineage.stack._common
    tasks_from: check
  vars:
    _common_role: lineage_agent

- name: The host has the agent
  ansible.builtin.import_tasks: install.yml
