---
- name: Judge the inventory
  ansible.builtin.import_playbook: validate.yml

- name: The databases and secrets are the backup's
  hosts: lineage_stack
  gather_facts: false
  become: true
  any_errors_fatal: true
  vars:
    __stack_restoring: true
  tasks:
    - name: The host is checked
      ansible.builtin.import_role:
        name: lineage.stack.stack_host
        tasks_from: check

    - name: The backup is restored
      ansible.builtin.include_role:
        name: lineage.stack.restore

- name: Deploy on that data, and prove the lineage
  ansible.builtin.import_playbook: site.yml
