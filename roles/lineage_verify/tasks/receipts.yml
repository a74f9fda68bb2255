---
- name: The run is checked against each host's relays
  when: __lineage_verify_runs
  any_errors_fatal: true
  block:
    - name: The relays on each host give their record of the run
      lineage.stack.openlineage_receipts:
        host: "{{ item.key }}"
        relays: "{{ item.value }}"
        run_id: "{{ __lineage_verify_run.run_id }}"
        timeout: "{{ 1 if 'hop' in __lineage_verify_run else __lineage_verify_plan.lineage_timeout }}"
      delegate_to: "{{ item.key }}"
      loop: "{{ __lineage_verify_plan.remote_relays | dict2items if __lineage_verify_runs else [] }}"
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
        remote_logs: "{{ __lineage_verify_plan.remote_logs }}"
        run_id: "{{ __lineage_verify_run.run_id }}"
        receipts: "{{ __lineage_verify_receipts.results }}"
        lineage_timeout: 5
      delegate_to: "{{ __lineage_verify_config.host | default(inventory_hostname) }}"
      when: __lineage_verify_receipts is not skipped
      register: __lineage_verify_checked
