---
- name: The existing Airflow runs with the provider, its settings and the canary
  lineage.stack.airflow_existing:
    state: present
    airflow: "{{ __airflow_existing_config.airflow }}"
    provider: "{{ lookup('lineage.stack.settings', 'airflow_existing', 'provider', gateway=_common_gateway | default({})) }}"
    canary: "{{ lookup('ansible.builtin.file', 'lineage_canary_existing.py', rstrip=false) }}"
    run_as_users: "{{ __airflow_existing_config.run_as_users }}"
    restart: "{{ __airflow_existing_config.restart }}"
    drain_timeout: "{{ __airflow_existing_config.drain.drain_timeout }}"
    kill_tasks: "{{ __airflow_existing_config.drain.kill_tasks }}"
  throttle: 1
