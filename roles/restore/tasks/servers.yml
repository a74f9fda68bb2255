---
- name: The host has the secrets that it lacked
  lineage.stack.restore:
    job: "{{ __restore_config.jobs[item] }}"
    wanted: "{{ __restore_config.wanted[item] | combine({'installation': __restore_installations | first | default(none)}) }}"
    state: seeded
  loop: "{{ __restore_config.components }}"

- name: Airflow's database server runs
  when: "'airflow' in __restore_absent"
  block:
    - name: Airflow's secrets are known
      ansible.builtin.include_role:
        name: lineage.stack.airflow
        tasks_from: secrets

    - name: PostgreSQL runs
      ansible.builtin.include_role:
        name: lineage.stack.postgresql
        tasks_from: install
      vars:
        _postgresql_managed_databases: "{{ lookup('lineage.stack.settings', 'airflow', 'databases', values=_airflow_secrets.secrets) }}"

# Marquez itself stays down. Events that it took now would be lost with the empty database.
- name: Marquez's database server runs
  ansible.builtin.include_role:
    name: lineage.stack.marquez
    tasks_from: database_only
  when: "'marquez' in __restore_absent"
