---
- name: The databases and secrets are backed up every day
  hosts: lineage_stack
  gather_facts: false
  become: true
  tags: [backups]
  vars_files: [vars/roles.yml]
  tasks:
    - name: The backup timer runs, and the hosts hold each other's copies
      ansible.builtin.include_role:
        name: lineage.stack.backup
      when: "['backup', 'airflow', 'marquez'] | intersect(__stack_roles) | length > 0"
