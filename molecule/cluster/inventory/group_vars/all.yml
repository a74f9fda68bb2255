---
sandbox_release: 13
stack_environment: cluster

airflow_executor: celery
airflow_config:
  # Five hosts share the test machine's cores.
  dag_processor: {parsing_processes: 1}
airflow_dags:
  git: git@{{ hostvars.graph.ansible_host }}:dags.git
  version: v1
  subdir: dags
  deploy_key: "{{ lookup('ansible.builtin.file', ansible_ssh_private_key_file | dirname ~ '/deploy_key') }}"
