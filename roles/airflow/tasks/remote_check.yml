---
- name: The new release reaches the logs' bucket and the secrets backend
  lineage.stack.airflow_remote_check:
    release: "{{ __airflow_release }}"
    code: "{{ __airflow_staged.code.path }}"
    environment: "{{ __airflow_run.candidate_environment }}"
    connections: "{{ __airflow_run.content.connections }}"
    stores: "{{ __airflow_config.remote_stores }}"
    host: "{{ inventory_hostname }}"
