---
- name: The hosts look after themselves
  hosts: lineage_stack
  gather_facts: false
  become: true
  tags: [upkeep]
  vars_files: [vars/roles.yml]
  tasks:
    - name: The timers run
      ansible.builtin.include_role:
        name: lineage.stack.housekeeping
      when: "'housekeeping' in __stack_roles"
