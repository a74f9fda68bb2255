---
- name: Airflow's lineage is proven
  when: __lineage_verify_runs
  any_errors_fatal: true
  block:
    - name: The verifier's Airflow login is read
      lineage.stack.secrets:
        wanted: [{name: airflow_verify_password}]
        generate: false
      delegate_to: "{{ __lineage_verify_config.airflow_secrets.host | default(inventory_hostname) }}"
      register: __lineage_verify_keys
      no_log: true

    # On a cluster, a run that started is checked again in receipts.yml, with the relays' records to name the hop.
    - name: The canary's lineage arrives
      lineage.stack.openlineage_verify:
        airflow: "{{ __lineage_verify_plan.airflow }}"
        marquez: "{{ __lineage_verify_plan.marquez }}"
        namespace: "{{ __lineage_verify_plan.namespace }}"
        expect: "{{ __lineage_verify_plan.expect }}"
        task_hosts: "{{ __lineage_verify_plan.task_hosts }}"
        remote_logs: "{{ __lineage_verify_plan.remote_logs }}"
        worker_concurrency: "{{ __lineage_verify_plan.worker_concurrency }}"
        relays: "{{ __lineage_verify_plan.relays }}"
        timeout: "{{ __lineage_verify_plan.timeout }}"
        lineage_timeout: "{{ __lineage_verify_plan.lineage_timeout }}"
      delegate_to: "{{ __lineage_verify_config.host | default(inventory_hostname) }}"
      register: __lineage_verify_run
      failed_when:
        - __lineage_verify_run is failed
        - __lineage_verify_run.hop | default('') not in __lineage_verify_plan.hops_to_check_again
