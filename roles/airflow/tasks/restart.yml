---
- name: Units with changed inputs are restarted, once their tasks have ended
  lineage.stack.services:
    units: "{{ __airflow_run.units }}"
    pending: "{{ __airflow_pending }}"
