---
- name: The inventory and the host are checked
  ansible.builtin.import_role:
    name: lineage.stack._common
    tasks_from: check
  vars:
    _common_role: redis

- name: The host has its record and its CAs
  ansible.builtin.import_role:
    name: lineage.stack.stack_host
    tasks_from: deploy

# Beside Airflow, the password is among Airflow's secrets.
- name: Airflow's secrets are known
  ansible.builtin.include_role:
    name: lineage.stack.airflow
    tasks_from: secrets
  when: "'redis' in lookup('lineage.stack.settings', 'stack_host').roles"

- name: Redis runs
  ansible.builtin.import_tasks: deploy.yml
  vars:
    _redis_managed_password: "{{ _airflow_secrets.secrets.redis_password | default(__redis_settings.password) }}"
