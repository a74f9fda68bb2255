---
- name: The place of Airflow's secrets is known
  lineage.stack.settings:
    role: airflow
    view: keys
  register: __airflow_keys

# The first host generates what is missing, and the store's lock makes the others find it.
- name: Airflow's secrets are read, or generated once
  lineage.stack.secrets:
    wanted: "{{ __airflow_keys.value.wanted }}"
    data: "{{ __airflow_keys.value.data }}"
    generate: "{{ __airflow_secrets_in_use is not defined }}"
  delegate_to: "{{ __airflow_keys.value.host }}"
  register: __airflow_secrets
  no_log: true

- name: No secret of Airflow is lost
  ansible.builtin.fail:
    msg: "On {{ __airflow_keys.value.host }}: {{ __airflow_secrets.problem }}"
  when: __airflow_secrets.problem is not none

- name: The databases that Airflow needs are known
  lineage.stack.settings:
    role: airflow
    view: databases
    inputs:
      values: "{{ __airflow_secrets.secrets }}"
  register: __airflow_databases
