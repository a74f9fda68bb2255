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

# Once the server is configured, a missing secret of Airflow counts as lost.
- name: Airflow's secrets exist, if its database belongs on this host
  ansible.builtin.include_role:
    name: lineage.stack.airflow
    tasks_from: secrets
  when: "'postgresql' in lookup('lineage.stack.settings', 'stack_host').roles"

- name: PostgreSQL runs
  ansible.builtin.import_tasks: install.yml
