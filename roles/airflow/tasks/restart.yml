---
# In one call, so that running tasks keep the webserver that they know until they have ended.
- name: Airflow's units with changed inputs are restarted, once the running tasks have ended
  lineage.stack.ensure:
    units:
      - each: "{{ __airflow_run.units }}"
    pending: "{{ __airflow_pending }}"
    drain_timeout: "{{ __airflow_config.drain.drain_timeout }}"
    kill_tasks: "{{ __airflow_config.drain.kill_tasks }}"
