---
- name: The inventory and the host are checked
  ansible.builtin.import_role:
    name: lineage.stack._common
    tasks_from: check
  vars:
    _common_role: tls

- name: The host has the agent
  ansible.builtin.import_role:
    name: lineage.stack.lineage_agent
    tasks_from: install

- name: The host has a certificate
  ansible.builtin.import_tasks: deploy.yml
