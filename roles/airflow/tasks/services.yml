---
- name: Airflow's units for this host run, and no others
  lineage.stack.ensure:
    units:
      - each: "{{ __airflow_run.units }}"
      - name: airflow.target
    exclusive:
      - airflow-webserver.service
      - airflow-scheduler.service
      - airflow-dag-processor.service
      - airflow-triggerer.service
      - airflow-worker.service
      - airflow-lineage-runs.service
    pending: "{{ __airflow_pending }}"
    restart: false
    drain_timeout: "{{ __airflow_config.drain.drain_timeout }}"
    kill_tasks: "{{ __airflow_config.drain.kill_tasks }}"
  register: __airflow_services

# Each turn is an include of its own, so turns run one after another, and a failure stops the rest.
- name: Airflow's restarts roll through the hosts
  ansible.builtin.include_tasks: restart.yml
  loop: "{{ [__airflow_config.restart_turn] if __airflow_services.stale else [] }}"
  loop_control:
    loop_var: __airflow_turn
