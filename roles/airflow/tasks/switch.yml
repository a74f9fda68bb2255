---
- name: Airflow's database is migrated
  lineage.stack.airflow_database:
    state: migrated
    release: "{{ __airflow_release }}"
    database: "{{ __airflow_run.database }}"
    adopt: "{{ __airflow_run.adopt }}"
    environment: "{{ __airflow_run.environment }}"
  when: __airflow_database is defined and not __airflow_database.current | default(false)
  run_once: true  # noqa: run-once[task]

- name: Airflow's links lead to the new release and code
  lineage.stack.airflow_switch:
    release: "{{ __airflow_release }}"
    code: "{{ __airflow_staged.code.path }}"
  register: __airflow_links
