---
# Direct delivery through the gateway, then no lineage, then the inventory's again. test_spark.py gives the variables.
- name: Spark changes its delivery
  hosts: spark
  gather_facts: false
  become: true
  tasks:
    - name: Spark posts to the gateway itself
      ansible.builtin.set_fact:
        spark_lineage: {delivery: direct, connection: "{{ gateway_connection }}"}

    - name: Its settings say so
      ansible.builtin.include_role:
        name: lineage.stack.spark_lineage

    - name: They are kept for the test
      ansible.builtin.command: cp -aT /opt/spark/conf {{ evidence }}/direct
      changed_when: true

    - name: A job proves them
      ansible.builtin.include_role:
        name: lineage.stack.spark_lineage
        tasks_from: verify

    - name: The listener is removed
      ansible.builtin.include_role:
        name: lineage.stack.spark_lineage
        tasks_from: remove

    - name: What is left is kept for the test
      ansible.builtin.command: cp -alT /opt/spark {{ evidence }}/removed
      changed_when: true

    - name: Spark posts to the relay again
      ansible.builtin.set_fact:
        spark_lineage: {}

    - name: Its settings say that too
      ansible.builtin.include_role:
        name: lineage.stack.spark_lineage
