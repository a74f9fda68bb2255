---
- name: The gateway's secrets are read
  ansible.builtin.import_role:
    name: lineage.stack._common
    tasks_from: read_gateway
  vars:
    _common_secret_names: gateway_(token|verify)

- name: Marquez's host answers
  lineage.stack.fail:
    msg: >-
      Lineage is unproven: {{ __airflow_existing_config.gateway_secrets.host }} cannot be reached, or has no gateway yet.
      Run site.yml again when it is back.
  when: __airflow_existing_config.gateway_secrets is not none and 'secrets' not in _common_gateway

# With several hosts, a run that started is checked again below, with the relays' records to name the hop.
- name: The lineage of the existing Airflow's canary arrives
  lineage.stack.airflow_existing_verify:
    airflow: "{{ __airflow_existing_config.airflow }}"
    proof: "{{ __airflow_existing_plan.proof }}"
    alone: "{{ __airflow_existing_plan.hosts | length == 1 }}"
  register: __airflow_existing_run
  failed_when:
    - __airflow_existing_run is failed
    - __airflow_existing_run.hop | default('') not in __airflow_existing_plan.hops_to_check_again

- name: Some host has run the canary
  lineage.stack.fail:
    msg: >-
      Lineage is unproven: none of {{ __airflow_existing_plan.hosts | join(', ') }} ran the canary.
      Put the scheduler's host in airflow_existing, and its unit in airflow_existing_units.
  when:
    - __airflow_existing_plan.hosts is subset(ansible_play_hosts)
    - __airflow_existing_plan.hosts | map('extract', hostvars, '__airflow_existing_run') | select('defined')
      | map(attribute='run_id', default=none) | select | list | length == 0

- name: The relays on each host give their record of the run
  lineage.stack.openlineage_receipts:
    host: "{{ item.key }}"
    relays: "{{ item.value }}"
    dag_id: lineage_canary_existing
    run_id: "{{ __airflow_existing_run.run_id }}"
    timeout: "{{ 1 if 'hop' in __airflow_existing_run else __airflow_existing_plan.proof.lineage_timeout }}"
  delegate_to: "{{ item.key }}"
  loop: "{{ __airflow_existing_plan.remote_relays | dict2items }}"
  loop_control:
    label: "{{ item.key }}"
  when:
    - __airflow_existing_run.run_id is not none
    - "'hop' in __airflow_existing_run or not __airflow_existing_plan.read_back_is_enough"
  register: __airflow_existing_receipts

- name: Every connection has the run from every host
  lineage.stack.airflow_existing_verify:
    airflow: "{{ __airflow_existing_config.airflow }}"
    proof: "{{ __airflow_existing_plan.proof }}"
    run_id: "{{ __airflow_existing_run.run_id }}"
    receipts: "{{ __airflow_existing_receipts.results }}"
  when: __airflow_existing_receipts is not skipped
  register: __airflow_existing_checked
