---
- name: The existing Airflow is as it was
  lineage.stack.airflow_existing:
    state: absent
    restart: "{{ __airflow_existing_config.restart }}"
    drain_timeout: "{{ __airflow_existing_config.drain.drain_timeout }}"
    kill_tasks: "{{ __airflow_existing_config.drain.kill_tasks }}"
    unused: "{{ __airflow_existing_config.unused }}"
  throttle: 1
