---
# The role delegates each step, so any one host can carry it: under --limit, or with Marquez's host away.
- name: The lineage is proven
  hosts: lineage_stack
  gather_facts: false
  become: true
  any_errors_fatal: true
  tags: [verify]
  vars:
    __stack_summary_follows: true
  tasks:
    - name: The canary proves it
      ansible.builtin.include_role:
        name: lineage.stack.lineage_verify
      when: inventory_hostname == ansible_play_hosts | first
