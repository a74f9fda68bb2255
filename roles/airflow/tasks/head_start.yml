---
# Nobody collects this job. The task that needs the environment waits for its lock, and repeats a build that failed.
- name: The settings are known
  lineage.stack.settings:
    role: airflow
  register: __airflow_settings

- name: The environment builds in the background
  ansible.builtin.import_tasks: build.yml
  vars:
    __airflow_head_start: true
