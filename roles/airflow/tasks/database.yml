---
- name: The database is migrated
  lineage.stack.airflow_database:
    state: migrated
    release: "{{ __airflow_release.path }}"
    database: "{{ __airflow_run.database }}"
    adopt: "{{ __airflow_run.adopt }}"
    environment: "{{ __airflow_run.environment }}"
  when: not __airflow_database.current | default(false)
  run_once: true  # noqa: run-once[task]

- name: The release and the code are switched in
  lineage.stack.files:
    files:
      - path: /opt/airflow/current
        state: link
        target: "{{ __airflow_release.path }}"
      - path: /opt/airflow/code/current
        state: link
        target: "{{ __airflow_code.path }}"
  when: __airflow_is_new
  register: __airflow_links

- name: The new DAGs are parsed at once
  ansible.builtin.import_tasks: reparse.yml

- name: The declared users, connections, variables and pools exist
  lineage.stack.airflow_content:
    release: "{{ __airflow_release.path }}"
    database: "{{ __airflow_run.database }}"
    environment: "{{ __airflow_run.environment }}"
    users: "{{ __airflow_run.content.users }}"
    connections: "{{ __airflow_run.content.connections }}"
    variables: "{{ __airflow_run.content.variables }}"
    pools: "{{ __airflow_run.content.pools }}"
    prune: "{{ __airflow_run.content.prune }}"
  run_once: true  # noqa: run-once[task]
