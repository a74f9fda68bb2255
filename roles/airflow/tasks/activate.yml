---
- name: The database is one that this release can take
  lineage.stack.airflow_database:
    state: inspected
    release: "{{ __airflow_release.path }}"
    database: "{{ __airflow_run.database }}"
    adopt: "{{ __airflow_run.adopt }}"
  run_once: true  # noqa: run-once[task]
  register: __airflow_database

- name: The way back is saved, and the old release is stopped
  ansible.builtin.include_tasks: upgrade.yml
  when: __airflow_database.plan == 'upgrade'

- name: Airflow is configured
  ansible.builtin.import_tasks: configure.yml

- name: The database is migrated, and holds what is declared
  ansible.builtin.import_tasks: database.yml

- name: Airflow runs
  ansible.builtin.import_tasks: services.yml

# Only now does every process have the new key.
- name: The stored secrets are encrypted with the current Fernet key
  lineage.stack.airflow_database:
    state: rekeyed
    release: "{{ __airflow_release.path }}"
    database: "{{ __airflow_run.database }}"
    environment: "{{ __airflow_run.environment }}"
  when:
    - __airflow_database.rekey
    - __airflow_config.hosts is subset(ansible_play_hosts)
  run_once: true  # noqa: run-once[task]
