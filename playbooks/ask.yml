---
- name: Validate the inventory
  ansible.builtin.import_playbook: validate.yml

# The role delegates the question, so any one host can carry it, also under --limit.
- name: The graph answers
  hosts: lineage_stack
  gather_facts: false
  become: true
  any_errors_fatal: true
  tasks:
    - name: One host asks for the whole stack
      ansible.builtin.include_role:
        name: lineage.stack.lineage_ask
        rolespec_validate: false
      when: inventory_hostname == ansible_play_hosts | first
