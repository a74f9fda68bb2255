---
- name: Read the settings
  ansible.builtin.import_tasks: settings.yml

- name: Lineage is proven
  ansible.builtin.include_tasks: prove.yml
  when: __airflow_existing_config.skipped is none and not ansible_check_mode

- name: The result is shown
  ansible.builtin.debug:
    msg: >-
      {{ __airflow_existing_config.skipped
         or ('Check mode runs no DAG, so nothing was proven.' if ansible_check_mode else __airflow_existing_verdict.msg) }}
  vars:
    __airflow_existing_verdict: "{{ __airflow_existing_run if __airflow_existing_judged is skipped else __airflow_existing_judged }}"
