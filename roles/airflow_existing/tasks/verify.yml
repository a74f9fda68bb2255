---
- name: The existing Airflow's lineage is proven
  ansible.builtin.include_tasks: prove.yml
  when: __airflow_existing_config.coverage.runs and not ansible_check_mode

- name: The result of that proof is noted
  ansible.builtin.import_role:
    name: lineage.stack._common
    tasks_from: note
  vars:
    __airflow_existing_result: "{{ __airflow_existing_run if __airflow_existing_checked is skipped else __airflow_existing_checked }}"
    _common_proven: >-
      {{ [__airflow_existing_result.msg] if __airflow_existing_run is defined and __airflow_existing_result.proven else [] }}
    _common_problems: "{{ __airflow_existing_config.coverage.problems }}"
    _common_notices: "{{ __airflow_existing_config.coverage.notices }}"

- name: A play of your own gets its verdict
  ansible.builtin.include_role:
    name: lineage.stack._common
    tasks_from: verdict
  when: _common_steps is not defined
