---
- name: The databases and secrets are backed up every day
  hosts: lineage_stack
  gather_facts: false
  become: true
  tags: [backups]
  vars:
    __stack_roles: "{{ [] if __stack_host_facts | default({}) is unreachable else __stack_plan.roles[inventory_hostname] }}"
  tasks:
    - name: The backup timer runs
      ansible.builtin.include_role:
        name: lineage.stack.backup
      when: "'backup' in __stack_roles"
