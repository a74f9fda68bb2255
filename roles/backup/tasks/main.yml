---
- name: The inventory and the host are checked
  ansible.builtin.import_role:
    name: lineage.stack._common
    tasks_from: check
  vars:
    _common_role: backup

- name: Archives that leave the host can be encrypted
  ansible.builtin.import_tasks: check.yml

- name: The host has the agent
  ansible.builtin.import_role:
    name: lineage.stack.lineage_agent
    tasks_from: install

- name: The backup timer is set
  ansible.builtin.import_tasks: deploy.yml
  when: __backup_config.components | length > 0

- name: Copies go to other hosts
  ansible.builtin.import_tasks: copies.yml

- name: Problems with the peer are reported
  ansible.builtin.include_role:
    name: lineage.stack._common
    tasks_from: verdict
  when: _common_notes is defined
