---
- name: The engines' lineage is proven
  hosts: lineage_stack
  gather_facts: false
  become: true
  tags: [verify, verify_engines]
  vars:
    __stack_summary_follows: true
  tasks:
    - name: A tiny job proves it
      ansible.builtin.include_role:
        name: lineage.stack.{{ __stack_role }}
        tasks_from: verify
      loop: "{{ ['airflow_existing', 'spark_lineage', 'trino_lineage'] | select('in', __stack_plan.roles[inventory_hostname]) }}"
      loop_control:
        loop_var: __stack_role
