---
- name: The inventory and the host are checked
  ansible.builtin.import_role:
    name: lineage.stack._common
    tasks_from: check
  vars:
    _common_role: pgbouncer

- name: The host has the agent
  ansible.builtin.import_role:
    name: lineage.stack.lineage_agent
    tasks_from: install

- name: The host has a certificate
  ansible.builtin.include_role:
    name: lineage.stack.tls
    tasks_from: deploy
  when: "'tls' in lookup('lineage.stack.settings', 'stack_host').roles"

- name: Airflow's secrets are known
  ansible.builtin.import_role:
    name: lineage.stack.airflow
    tasks_from: secrets

- name: PgBouncer runs
  ansible.builtin.import_tasks: deploy.yml
