---
- name: Airflow is as it was
  lineage.stack.airflow_existing:
    state: absent
    restart: "{{ __airflow_existing.restart }}"
    drain_timeout: "{{ __airflow_existing.drain_timeout }}"
    unused: "{{ __airflow_existing.unused }}"
  throttle: 1
