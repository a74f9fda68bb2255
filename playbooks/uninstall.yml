---
- name: Validate the inventory
  ansible.builtin.import_playbook: validate.yml

- name: The stack is removed
  hosts: lineage_stack
  gather_facts: false
  become: true
  any_errors_fatal: true
  tasks:
    - name: The host has no unit and no software of the stack
      ansible.builtin.import_role:
        name: lineage.stack.uninstall
        rolespec_validate: false
