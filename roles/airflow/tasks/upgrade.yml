---
- name: Airflow is drained on every host, and its way back is saved
  ansible.builtin.include_role:
    name: lineage.stack.rollback
    tasks_from: save
  vars:
    __rollback_upgraded: airflow
