---
- name: The settings are known
  lineage.stack.settings:
    role: airflow
  register: __airflow_settings

- name: The CA of the webserver is read from its host
  lineage.stack.secrets:
    wanted: []
    generate: false
  delegate_to: "{{ __airflow_config.api_host or inventory_hostname }}"
  when: __airflow_config.api_host is not none
  register: __airflow_api

- name: Airflow's files and processes are known
  lineage.stack.settings:
    role: airflow
    view: runtime
    inputs:
      keys: "{{ __airflow_secrets }}"
      gateway: "{{ __openlineage_gateway | default({}) }}"
      api: "{{ __airflow_api }}"
  register: __airflow_runtime
