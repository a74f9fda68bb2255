---
# A user's own plays, for an inventory without groups. test_with_own_play.py gives the connection.
- name: An Airflow that was already there reports its lineage
  hosts: legacy
  gather_facts: false
  become: true
  vars:
    stack_environment: default
    openlineage_connections: {marquez: "{{ gateway_connection }}"}
  vars_files: [inventory/group_vars/airflow_existing.yml]
  roles:
    - lineage.stack.airflow_existing

- name: Spark and the examples run beside Airflow
  hosts: solo
  gather_facts: false
  become: true
  vars:
    stack_environment: default
    openlineage_connections: {marquez: {url: "http://127.0.0.1:5000"}}
  vars_files:
    - inventory/group_vars/all/base.yml
    - inventory/group_vars/all/engines.yml
    - inventory/group_vars/all/examples.yml
  roles:
    - lineage.stack.airflow
    - role: lineage.stack.spark_lineage
      spark_lineage: {namespace: own_play}
    - lineage.stack.lineage_examples
