---
- name: Judge the inventory
  ansible.builtin.import_playbook: validate.yml

- name: The last upgrade is undone
  hosts: lineage_stack
  gather_facts: false
  become: true
  any_errors_fatal: true
  tasks:
    - name: The release, the configuration and the database are those from before
      ansible.builtin.include_role:
        name: lineage.stack.rollback

- name: Prove the lineage
  ansible.builtin.import_playbook: parts/prove.yml
