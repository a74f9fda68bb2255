---
# Each runs only under its own tag, and changes one thing on an Airflow that is deployed.
- name: One kind of change is applied
  hosts: lineage_stack
  gather_facts: false
  become: true
  any_errors_fatal: true
  tasks:
    - name: The options are changed
      tags: [never, config]
      block:
        - name: The options and the environment are live
          ansible.builtin.include_role:
            name: lineage.stack.airflow
            tasks_from: only_config
          when: "'airflow' in __stack_plan.roles[inventory_hostname]"

    - name: The DAGs are changed
      tags: [never, dags]
      block:
        - name: The DAGs are live
          ansible.builtin.include_role:
            name: lineage.stack.airflow
            tasks_from: only_dags
          when: "'airflow' in __stack_plan.roles[inventory_hostname]"
