---
sandbox_release: 13
stack_environment: cluster
stack_address: fd5e:11a9::{{ ansible_host.split('.') | last }}

airflow_executor: celery
airflow_config:
  # Five hosts share the test machine's cores.
  dag_processor: {parsing_processes: 1}
  scheduler: {task_instance_heartbeat_timeout: 120}
airflow_dags:
  git: git@{{ hostvars.office.ansible_host }}:dags.git
  version: v1
  subdir: dags
  deploy_key: "{{ lookup('ansible.builtin.file', ansible_ssh_private_key_file | dirname ~ '/deploy_key') }}"

# Too few for two schedulers, two webservers and the workers, so PgBouncer is on.
postgresql_config: {max_connections: 150}

lineage_metrics_enabled: true
lineage_metrics_prometheus: {host: office}
lineage_monitor_patience_seconds: 0
# The test machine's disk is not the test's concern.
lineage_monitor_disk: {warning_percent: 100, critical_percent: 100}
