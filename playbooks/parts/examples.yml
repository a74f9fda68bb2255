---
- name: The examples have data and have run
  hosts: lineage_stack
  gather_facts: false
  become: true
  tags: [examples]
  tasks:
    - name: The examples are set up
      ansible.builtin.include_role:
        name: lineage.stack.lineage_examples
      when: "'lineage_examples' in __stack_plan.roles[inventory_hostname]"
