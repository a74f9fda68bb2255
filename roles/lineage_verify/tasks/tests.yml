---
- name: The DAGs' lineage is tested
  when: __lineage_verify_runs
  any_errors_fatal: true
  block:
    - name: The DAGs' lineage is compared with the inventory
      lineage.stack.openlineage_test:
        airflow: "{{ __lineage_verify_plan.airflow }}"
        marquez: "{{ __lineage_verify_plan.marquez }}"
        namespace: "{{ __lineage_verify_plan.namespace }}"
        dags: "{{ __lineage_verify_plan.dags }}"
        relays: "{{ __lineage_verify_plan.relays }}"
        timeout: "{{ __lineage_verify_plan.timeout }}"
        lineage_timeout: "{{ __lineage_verify_plan.lineage_timeout }}"
        survey_timeout: "{{ __lineage_verify_plan.survey_timeout if __lineage_verify_surveys else 0 }}"
      delegate_to: "{{ __lineage_verify_config.host | default(inventory_hostname) }}"
      register: __lineage_verify_tests

    - name: The lineage tests and the silent tasks are shown
      lineage.stack.show:
        lines: "{{ __lineage_verify_tests.report }}"
