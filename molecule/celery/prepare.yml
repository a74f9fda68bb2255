---
- name: The DAGs are in git
  ansible.builtin.import_playbook: ../git_server.yml
  vars:
    git_dag: upgrade/dags/history.py
