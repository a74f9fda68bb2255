---
- name: Airflow is deployed
  ansible.builtin.import_tasks: deployed.yml

- name: Airflow's options and environment are in place
  lineage.stack.files:
    files: "{{ __airflow_option_files.values() }}"
  register: __airflow_files

- name: The units that read a changed one have restarted
  ansible.builtin.import_tasks: services.yml
  vars:
    __airflow_pending: "{{ __airflow_files.paths }}"
