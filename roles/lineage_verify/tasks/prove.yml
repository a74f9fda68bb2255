---
- name: The verifier's Airflow login is read
  lineage.stack.secrets:
    wanted: [{name: airflow_verify_password}]
    generate: false
  delegate_to: "{{ __lineage_verify_config.airflow_secrets.host }}"
  register: __lineage_verify_keys
  no_log: true

- name: The verifier's Marquez login is read
  lineage.stack.secrets:
    wanted: [{name: gateway_verify_password}]
    generate: false
  delegate_to: "{{ __lineage_verify_config.marquez_secrets.host | default(inventory_hostname) }}"
  when: __lineage_verify_config.marquez_secrets is not none
  ignore_unreachable: true
  any_errors_fatal: false  # it would override ignore_unreachable
  register: __lineage_verify_marquez
  no_log: true

- name: Marquez's host answers
  ansible.builtin.fail:
    msg: >-
      Airflow is deployed, lineage unproven: {{ __lineage_verify_config.marquez_secrets.host }} cannot be reached.
      Events wait in the spools. Run site.yml again when it is back.
  when: __lineage_verify_marquez is unreachable

- name: Both logins exist
  ansible.builtin.fail:
    msg: "Lineage is unproven: {{ __lineage_verify_keys.problem or __lineage_verify_marquez.problem }}"
  when: __lineage_verify_keys.problem is not none or __lineage_verify_marquez.problem | default(none) is not none

- name: The proof's options are known
  lineage.stack.settings:
    role: lineage_verify
    view: request
    inputs:
      keys: "{{ __lineage_verify_keys }}"
      marquez: "{{ __lineage_verify_marquez }}"
  register: __lineage_verify_request

# On a cluster, a run that started is judged again below, with the relays' records to name the hop.
- name: The canary's lineage arrives
  lineage.stack.openlineage_verify:
    airflow: "{{ __lineage_verify_plan.airflow }}"
    marquez: "{{ __lineage_verify_plan.marquez }}"
    namespace: "{{ __lineage_verify_plan.namespace }}"
    expect: "{{ __lineage_verify_plan.expect }}"
    task_hosts: "{{ __lineage_verify_plan.task_hosts }}"
    worker_concurrency: "{{ __lineage_verify_plan.worker_concurrency }}"
    relays: "{{ __lineage_verify_plan.relays }}"
    timeout: "{{ __lineage_verify_plan.timeout }}"
    lineage_timeout: "{{ __lineage_verify_plan.lineage_timeout }}"
  delegate_to: "{{ __lineage_verify_config.host }}"
  register: __lineage_verify_run
  failed_when:
    - __lineage_verify_run is failed
    - __lineage_verify_run.hop | default('') not in __lineage_verify_plan.hops_to_judge_again

- name: The relays on each host give their record of the run
  lineage.stack.openlineage_receipts:
    host: "{{ item.key }}"
    relays: "{{ item.value }}"
    run_id: "{{ __lineage_verify_run.run_id }}"
    timeout: "{{ 1 if 'hop' in __lineage_verify_run else __lineage_verify_plan.lineage_timeout }}"
  delegate_to: "{{ item.key }}"
  loop: "{{ __lineage_verify_plan.remote_relays | dict2items }}"
  loop_control:
    label: "{{ item.key }}"
  when: "'hop' in __lineage_verify_run or not __lineage_verify_plan.read_back_is_enough"
  register: __lineage_verify_receipts

- name: Every connection has the run from every host
  lineage.stack.openlineage_verify:
    airflow: "{{ __lineage_verify_plan.airflow }}"
    marquez: "{{ __lineage_verify_plan.marquez }}"
    namespace: "{{ __lineage_verify_plan.namespace }}"
    expect: "{{ __lineage_verify_plan.expect }}"
    task_hosts: "{{ __lineage_verify_plan.task_hosts }}"
    run_id: "{{ __lineage_verify_run.run_id }}"
    receipts: "{{ __lineage_verify_receipts.results }}"
    lineage_timeout: 5
  delegate_to: "{{ __lineage_verify_config.host }}"
  when: __lineage_verify_receipts is not skipped
  register: __lineage_verify_judged

- name: The DAGs' lineage is compared with the inventory
  lineage.stack.openlineage_test:
    airflow: "{{ __lineage_verify_plan.airflow }}"
    marquez: "{{ __lineage_verify_plan.marquez }}"
    namespace: "{{ __lineage_verify_plan.namespace }}"
    dags: "{{ __lineage_verify_plan.dags }}"
    relays: "{{ __lineage_verify_plan.relays }}"
    timeout: "{{ __lineage_verify_plan.timeout }}"
    lineage_timeout: "{{ __lineage_verify_plan.lineage_timeout }}"
    survey_timeout: "{{ 0 if __lineage_verify_deploying else __lineage_verify_plan.survey_timeout }}"
  delegate_to: "{{ __lineage_verify_config.host }}"
  when: __lineage_verify_plan.dags | length > 0 or not __lineage_verify_deploying
  register: __lineage_verify_tests
