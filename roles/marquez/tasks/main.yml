---
- name: The inventory and the host are checked
  ansible.builtin.import_role:
    name: lineage.stack._common
    tasks_from: check
  vars:
    _common_role: marquez

- name: The host has the agent
  ansible.builtin.import_role:
    name: lineage.stack.lineage_agent
    tasks_from: install

- name: The host has a Docker engine
  ansible.builtin.import_role:
    name: lineage.stack.docker_engine
    tasks_from: deploy

- name: Marquez runs
  ansible.builtin.import_tasks: deploy.yml

- name: A restored Marquez gets the events that were saved from its replaced database
  ansible.builtin.include_role:
    name: lineage.stack.restore
    tasks_from: resend
  when: _common_host.unsent
