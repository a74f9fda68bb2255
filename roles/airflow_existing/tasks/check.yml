---
- name: The existing Airflow can take the provider
  lineage.stack.airflow_existing:
    state: checked
    airflow: "{{ __airflow_existing_config.airflow }}"
    run_as_users: "{{ __airflow_existing_config.run_as_users }}"
  when: __airflow_existing_config.enabled
