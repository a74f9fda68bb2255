---
__airflow_config: "{{ __airflow_settings.value }}"
__airflow_run: "{{ __airflow_runtime.value }}"
__airflow_is_new: "{{ __airflow_release.path != __stack_host_facts.airflow_release or __airflow_code.files | length > 0 }}"
__airflow_pending: >-
  {{ __lineage_agent_source.files + __airflow_folders.paths + __airflow_code.paths + __airflow_files.paths
     + __airflow_links.paths | default([]) }}
__airflow_option_files:
  environment:
    path: /etc/airflow/airflow.env
    content: "{{ __airflow_run.environment | lineage.stack.to_env_file }}"
    group: airflow
    mode: "0640"
    secret: true
  options:
    path: /etc/airflow/airflow.cfg
    template: airflow.cfg.j2
    group: airflow
    mode: "0640"
