---
- name: The host has its relays
  ansible.builtin.include_role:
    name: lineage.stack.openlineage
  when: __openlineage_done is not defined

- name: Airflow's secrets are known
  ansible.builtin.include_tasks: secrets.yml
  when: __airflow_secrets is not defined

- name: Airflow's settings are known
  ansible.builtin.import_tasks: settings.yml

- name: The release is built
  ansible.builtin.import_tasks: install.yml

- name: The user's code is staged
  ansible.builtin.import_tasks: code.yml

- name: It imports under the release
  lineage.stack.airflow_import_test:
    release: "{{ __airflow_release.path }}"
    code: "{{ __airflow_code.path }}"
    environment: "{{ __airflow_run.candidate_environment }}"
    content: "{{ __airflow_run.content }}"
  when: __airflow_is_new
