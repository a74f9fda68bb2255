---
- name: The DAGs are fetched from git
  ansible.builtin.include_tasks: git.yml
  when: __airflow_config.code.git is not none

- name: The DAGs, plugins, modules and local settings are staged
  lineage.stack.folder_release:
    root: /opt/airflow/code
    live: /opt/airflow/code/current
    group: airflow
    folders: "{{ __airflow_config.code.folders }}"
    host_folders: "{{ {'dags': __airflow_git.path} if __airflow_config.code.git else {} }}"
    contents: >-
      {{ dict(__airflow_config.code.ours
              | zip(query('ansible.builtin.file', *__airflow_config.code.ours.values(), rstrip=false))) }}
    links:
      dags/lineage_canary.json: /opt/airflow/code/canary.json
  register: __airflow_code
