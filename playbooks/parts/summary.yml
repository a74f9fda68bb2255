---
- name: The play is summed up
  hosts: lineage_stack
  gather_facts: false
  become: true
  tags: [always]
  tasks:
    - name: The monitor's critical problems are known
      lineage.stack.critical_problems:
        recheck: "{{ __stack_status is not defined }}"  # status.yml only reads
      when:
        - "'lineage_monitor' in __stack_plan.roles[inventory_hostname]"
        - __stack_host_facts is not defined or __stack_host_facts.critical | default([]) | length > 0
      ignore_unreachable: true
      register: __stack_open

    - name: One verdict covers all hosts
      ansible.builtin.include_tasks:
        file: ../../roles/lineage_verify/tasks/summary.yml
        apply:
          tags: [always]
      vars:
        __lineage_verify_hosts: "{{ ansible_play_hosts }}"
        __lineage_verify_failed_hosts: "{{ ansible_play_hosts_all | difference(ansible_play_hosts) }}"
      when: inventory_hostname == ansible_play_hosts | first
