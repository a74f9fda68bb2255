---
- name: The logins and the CA are read from Marquez's host, if it answers
  lineage.stack.secrets:
    wanted: "{{ __airflow_existing_config.gateway_secrets.wanted }}"
    generate: false
  delegate_to: "{{ __airflow_existing_config.gateway_secrets.host | default(inventory_hostname) }}"
  when: __airflow_existing_config.gateway_secrets is not none
  ignore_unreachable: true
  register: __airflow_existing_gateway
  no_log: true
