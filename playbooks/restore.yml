---
- name: Validate the inventory
  ansible.builtin.import_playbook: validate.yml

- name: The databases and secrets are the backup's
  hosts: lineage_stack
  gather_facts: false
  become: true
  any_errors_fatal: true
  tasks:
    - name: The backup is restored
      ansible.builtin.import_role:
        name: lineage.stack.restore
        rolespec_validate: false

- name: Deploy on that data, and prove the lineage
  ansible.builtin.import_playbook: site.yml
