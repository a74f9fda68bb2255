---
__airflow_config: "{{ __airflow_settings.value }}"
__airflow_run: "{{ __airflow_runtime.value }}"
__airflow_pending: >-
  {{ __lineage_agent_files.paths + __airflow_folders.paths + __airflow_code.paths + __airflow_files.paths
     + __airflow_links.paths }}
