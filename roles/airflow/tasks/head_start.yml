---
- name: The settings are known
  lineage.stack.settings:
    role: airflow
  register: __airflow_settings

- name: The system packages are on their way, or there if the build needs them
  ansible.builtin.import_tasks: packages.yml
  vars:
    __stack_head_start: "{{ 0 if __airflow_config.release.build_needs_system else 3600 }}"

- name: The environment builds in the background
  ansible.builtin.import_tasks: build.yml
  when: "'@' not in __airflow_config.release.packages | to_json"
