---
- name: This host's units run, and no others
  lineage.stack.services:
    units: "{{ __airflow_run.units + [{'name': 'airflow.target'}] }}"
    exclusive:
      - airflow-webserver.service
      - airflow-scheduler.service
      - airflow-dag-processor.service
      - airflow-triggerer.service
      - airflow-worker.service
    pending: "{{ __airflow_pending }}"
    restart: false
  register: __airflow_services

# Each turn is an include of its own, so turns run one after another, and a failure stops the rest.
- name: Restarts roll through the hosts
  ansible.builtin.include_tasks: restart.yml
  loop: ["{{ __airflow_config.restart_turn }}"]
  loop_control:
    loop_var: __airflow_turn
  when: __airflow_services.stale | length > 0

# Only now does every process have the new key.
- name: The stored secrets are encrypted with the current Fernet key
  lineage.stack.airflow_database:
    state: rekeyed
    release: "{{ __airflow_release.path }}"
    database: "{{ __airflow_run.database }}"
    environment: "{{ __airflow_run.environment }}"
  when:
    - __airflow_database.rekey
    - __airflow_config.hosts is subset(ansible_play_hosts)
  run_once: true  # noqa: run-once[task]
