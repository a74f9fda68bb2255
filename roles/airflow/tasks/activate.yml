---
- name: Airflow's database is one that this release can take
  lineage.stack.airflow_database:
    state: inspected
    release: "{{ __airflow_release }}"
    database: "{{ __airflow_run.database }}"
    adopt: "{{ __airflow_run.adopt }}"
  run_once: true  # noqa: run-once[task]
  register: __airflow_database

- name: Before an upgrade, Airflow is drained on every host and its rollback point is saved
  ansible.builtin.include_role:
    name: lineage.stack.rollback
    tasks_from: save
  vars:
    _rollback_component: airflow
  when: __airflow_database.plan == 'upgrade'

- name: Airflow's configuration and units are in place
  lineage.stack.ensure:
    users:
      - each: "{{ __airflow_config.run_as_users }}"
        groups: [airflow, lineage-spool]
    files: "{{ __airflow_other_files + __airflow_option_files.values() | list + [__airflow_declared_file] }}"
  register: __airflow_files

- name: A new release or new DAGs are switched in
  ansible.builtin.include_tasks: switch.yml
  when: __airflow_is_new or not __airflow_database.current | default(false)

- name: The declared users, connections, variables and pools exist
  lineage.stack.airflow_content:
    release: "{{ __airflow_release }}"
    database: "{{ __airflow_run.database }}"
    environment: "{{ __airflow_run.environment }}"
    users: "{{ __airflow_run.content.users }}"
    connections: "{{ __airflow_run.content.connections }}"
    variables: "{{ __airflow_run.content.variables }}"
    pools: "{{ __airflow_run.content.pools }}"
    prune: "{{ __airflow_run.content.prune }}"
  run_once: true  # noqa: run-once[task]

- name: Airflow runs
  ansible.builtin.import_tasks: services.yml
  vars:
    __airflow_pending: >-
      {{ _lineage_agent_result.code.files + __airflow_staged.paths + __airflow_files.paths
         + __airflow_links.paths | default([]) }}

# Only now does every process have the new key.
- name: The stored secrets are encrypted with the current Fernet key
  lineage.stack.airflow_database:
    state: rekeyed
    release: "{{ __airflow_release }}"
    database: "{{ __airflow_run.database }}"
    environment: "{{ __airflow_run.environment }}"
  when:
    - __airflow_database.rekey
    - __airflow_config.hosts is subset(ansible_play_hosts)
  run_once: true  # noqa: run-once[task]
