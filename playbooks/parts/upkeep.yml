---
- name: The hosts look after themselves
  hosts: lineage_stack
  gather_facts: false
  become: true
  tags: [upkeep]
  vars:
    __stack_roles: "{{ [] if __stack_host_facts | default({}) is unreachable else __stack_plan.roles[inventory_hostname] }}"
  tasks:
    - name: The timers run
      ansible.builtin.include_role:
        name: lineage.stack.housekeeping
      when: "'housekeeping' in __stack_roles"
