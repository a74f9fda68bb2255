---
- name: Read the settings
  ansible.builtin.import_tasks: settings.yml

- name: That Airflow can take the provider
  lineage.stack.airflow_existing:
    state: checked
    airflow: "{{ __airflow_existing_config.airflow }}"
    run_as_users: "{{ __airflow_existing_config.run_as_users }}"
  when: __airflow_existing_config.enabled
  register: __airflow_existing_checked
