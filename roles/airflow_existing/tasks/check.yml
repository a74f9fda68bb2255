---
- name: Read the settings
  ansible.builtin.import_tasks: settings.yml

- name: That Airflow can take the provider
  lineage.stack.airflow_existing:
    state: checked
    airflow: "{{ __airflow_existing.airflow }}"
    run_as_users: "{{ __airflow_existing.run_as_users }}"
  when: __airflow_existing.enabled
  register: __airflow_existing_checked
