---
- name: Validate the inventory
  ansible.builtin.import_playbook: validate.yml

# The role delegates each step, so any one host can carry it, also under --limit.
- name: The report is written
  hosts: lineage_stack
  gather_facts: false
  become: true
  any_errors_fatal: true
  tasks:
    - name: One page covers the whole stack
      ansible.builtin.include_role:
        name: lineage.stack.lineage_report
        rolespec_validate: false
      when: inventory_hostname == ansible_play_hosts | first
