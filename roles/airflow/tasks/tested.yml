---
- name: The new DAGs and plugins import under their release
  lineage.stack.airflow_import_test:
    release: "{{ __airflow_release }}"
    code: "{{ __airflow_staged.code.path }}"
    environment: "{{ __airflow_run.candidate_environment }}"
    content: "{{ __airflow_tested_content | default(__airflow_run.content) }}"

# One host plans, and its refusal stops all.
- name: The new DAGs' lineage is planned
  lineage.stack.lineage_plan:
    release: "{{ __airflow_release }}"
    code: "{{ __airflow_staged.code.path }}"
    environment: "{{ __airflow_run.candidate_environment }}"
    content: "{{ __airflow_tested_content | default(__airflow_run.content) }}"
    settings: "{{ __airflow_plan.request }}"
    enforce: "{{ __airflow_only_plans is defined or __airflow_plan.mode == 'enforce' }}"
    dest: "{{ __airflow_plan.markdown }}"
  when: __airflow_only_plans is defined or (__airflow_plan.mode != 'skip' and inventory_hostname in __airflow_planners[:1])
  any_errors_fatal: true
