---
- name: Judge the inventory
  ansible.builtin.import_playbook: validate.yml

- name: The stack is removed
  hosts: lineage_stack
  gather_facts: false
  become: true
  any_errors_fatal: true
  tasks:
    - name: The installed versions are known
      ansible.builtin.import_role:
        name: lineage.stack.stack_host
        tasks_from: recall

    - name: The host has no unit and no software of the stack
      ansible.builtin.include_role:
        name: lineage.stack.uninstall
