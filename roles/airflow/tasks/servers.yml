---
- name: Airflow's database runs
  ansible.builtin.include_role:
    name: lineage.stack.postgresql
    tasks_from: install
  vars:
    _postgresql_managed_databases: "{{ lookup('lineage.stack.settings', 'airflow', 'databases', values=_airflow_secrets.secrets) }}"
  when: "'postgresql' in lookup('lineage.stack.settings', 'stack_host').roles"

- name: Airflow's broker runs
  ansible.builtin.include_role:
    name: lineage.stack.redis
    tasks_from: deploy
  vars:
    _redis_managed_password: "{{ _airflow_secrets.secrets.redis_password }}"
  when: "'redis' in lookup('lineage.stack.settings', 'stack_host').roles"

- name: PgBouncer runs
  ansible.builtin.include_role:
    name: lineage.stack.pgbouncer
    tasks_from: deploy
  when: "'pgbouncer' in lookup('lineage.stack.settings', 'stack_host').roles"

- name: PgBouncer can be used
  ansible.builtin.include_tasks: pooled.yml
  when: __airflow_run.pooled is not none
