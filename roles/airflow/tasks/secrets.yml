---
# The first host generates what is missing, and the store's lock makes the others find it.
- name: Airflow's secrets are read, or generated once
  lineage.stack.secrets:
    wanted: "{{ __airflow_keys.wanted }}"
    data: "{{ __airflow_keys.data }}"
    generate: "{{ __airflow_secrets_in_use is not defined }}"
  delegate_to: "{{ __airflow_keys.host }}"
  register: _airflow_secrets
  no_log: true
