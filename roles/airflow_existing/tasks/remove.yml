---
- name: Airflow is as it was
  lineage.stack.airflow_existing:
    state: absent
    restart: "{{ __airflow_existing_config.restart }}"
    drain_timeout: "{{ __airflow_existing_config.drain_timeout }}"
    unused: "{{ __airflow_existing_config.unused }}"
  throttle: 1
