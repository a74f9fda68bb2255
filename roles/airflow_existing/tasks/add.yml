---
- name: The relays run
  ansible.builtin.include_role:
    name: lineage.stack.openlineage
  when: __openlineage_done is not defined

- name: Read the gateway's secrets
  ansible.builtin.import_tasks: gateway.yml
  when: __airflow_existing_config.direct

- name: The provider's settings are known
  lineage.stack.settings:
    role: airflow_existing
    view: provider
    inputs:
      gateway: "{{ __airflow_existing_gateway }}"
  register: __airflow_existing_provider

- name: Airflow runs with the provider, its settings and the canary
  lineage.stack.airflow_existing:
    state: present
    airflow: "{{ __airflow_existing_config.airflow }}"
    provider: "{{ __airflow_existing_provider.value }}"
    canary: "{{ lookup('ansible.builtin.file', 'lineage_canary_existing.py', rstrip=false) }}"
    run_as_users: "{{ __airflow_existing_config.run_as_users }}"
    restart: "{{ __airflow_existing_config.restart }}"
    drain_timeout: "{{ __airflow_existing_config.drain.drain_timeout }}"
    kill_tasks: "{{ __airflow_existing_config.drain.kill_tasks }}"
  throttle: 1
