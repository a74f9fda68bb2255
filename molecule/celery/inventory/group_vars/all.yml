---
stack_environment: celery
airflow_version: 2.11.2
airflow_dags:
  git: git@{{ hostvars.data.ansible_host }}:dags.git
  version: main
  subdir: dags
  deploy_key: "{{ lookup('ansible.builtin.file', ansible_ssh_private_key_file | dirname ~ '/deploy_key') }}"
  follow: true
  follow_seconds: 10
airflow_worker_concurrency: 2
airflow_config:
  scheduler: {parsing_processes: 1}
# Too few for a scheduler, a webserver and the worker, so PgBouncer is on.
postgresql_config: {max_connections: 60}
lineage_metrics_enabled: true
