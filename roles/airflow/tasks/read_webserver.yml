---
- name: The webserver's CA is read from its host
  lineage.stack.secrets:
    generate: false
  delegate_to: "{{ __airflow_config.api_host or inventory_hostname }}"
  when: __airflow_config.api_host is not none
  register: __airflow_webserver
