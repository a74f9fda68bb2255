---
- name: An upgrade is refused
  ansible.builtin.fail:
    msg: The database needs a migration from Airflow {{ __airflow_database.version }}, which this role cannot do yet.
