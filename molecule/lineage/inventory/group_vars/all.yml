---
airflow_version: "{{ lookup('ansible.builtin.env', 'TEST_AIRFLOW_VERSION', default='3.3.2') }}"
airflow_dags: {path: ../dags}
airflow_config:
  core: {parallelism: 5, dags_are_paused_at_creation: false}
  # All cases start at once. A scheduler that is late for its heartbeat would otherwise reset their tasks.
  scheduler: "{{ {'scheduler_health_check_threshold': 300, 'orphaned_tasks_check_interval': 10, give_up_after: 90} }}"
give_up_after: "{{ 'scheduler_zombie_task_threshold' if airflow_version is match('2') else 'task_instance_heartbeat_timeout' }}"
airflow_lineage:
  namespace: cases
  file: /srv/lineage/emitted.jsonl

postgresql_databases:
  - {name: shop, user: shop, password: MADEUP-shop}
airflow_variables:
  api_secret: MADEUP-variable
warehouse: {type: postgres, host: 127.0.0.1, port: 5432, schema: shop, login: shop, password: MADEUP-shop}
airflow_connections:
  - "{{ warehouse | combine({'id': 'shop'}) }}"
  - "{{ warehouse | combine({'id': 'wordy', 'login': 'wordy', 'password': 'is_a_word'}) }}"
  - "{{ warehouse | combine({'id': 'with_path', 'extra': {'options': '-c search_path=c_conn_search_path'}}) }}"
  - {id: remote, type: generic, host: remote.example.com, password: MADEUP-connection}
