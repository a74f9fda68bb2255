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
  lineage.stack.ensure:
    files:
      - {path: /opt/airflow/current, state: link, target: "{{ __airflow_release }}"}
      - {path: /opt/airflow/code/current, state: link, target: "{{ __airflow_staged.code.path }}"}
  register: __airflow_links

# Airflow parses a file at once only if it is newer than its last parse, and these were staged before the switch.
- name: Airflow sees that the DAGs are new
  ansible.builtin.command:
    argv: [find, "{{ __airflow_staged.code.path }}/dags", -type, f, -exec, touch, "{}", +]
  when: _common_host.airflow_release is not none and __airflow_staged.code.files | length > 0
  changed_when: true
