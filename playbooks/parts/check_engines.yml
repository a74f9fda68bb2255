---
- name: The engines can take a listener
  hosts: lineage_stack
  gather_facts: false
  become: true
  any_errors_fatal: true
  tasks:
    - name: Spark is looked at before anything changes
      tags: [lineage, spark]
      block:
        - name: Spark is fit
          ansible.builtin.include_role:
            name: lineage.stack.spark_lineage
            tasks_from: check
          when: "'spark_lineage' in __stack_plan.roles[inventory_hostname]"

    - name: Trino is looked at before anything changes
      tags: [lineage, trino]
      block:
        - name: Trino is fit
          ansible.builtin.include_role:
            name: lineage.stack.trino_lineage
            tasks_from: check
          when: "'trino_lineage' in __stack_plan.roles[inventory_hostname]"

    - name: An Airflow that was already there is looked at before anything changes
      tags: [lineage, airflow_existing]
      block:
        - name: That Airflow is fit
          ansible.builtin.include_role:
            name: lineage.stack.airflow_existing
            tasks_from: check
          when: "'airflow_existing' in __stack_plan.roles[inventory_hostname]"
