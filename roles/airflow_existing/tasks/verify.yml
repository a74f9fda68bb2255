---
- name: Read the settings
  ansible.builtin.import_tasks: settings.yml

- name: Lineage is proven
  ansible.builtin.include_tasks: prove.yml
  when: __airflow_existing_config.coverage.runs and not ansible_check_mode

- name: The result is kept
  ansible.builtin.import_tasks: ../../lineage_verify/tasks/note.yml
  vars:
    __airflow_existing_verdict: "{{ __airflow_existing_run if __airflow_existing_judged is skipped else __airflow_existing_judged }}"
    __lineage_verify_found:
      proven: >-
        {{ [__airflow_existing_verdict.msg]
           if __airflow_existing_run is defined and __airflow_existing_verdict.proven else [] }}
      problems: "{{ __airflow_existing_config.coverage.problems }}"
      notices: "{{ __airflow_existing_config.coverage.notices }}"
