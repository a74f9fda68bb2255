---
- name: Validate the inventory
  ansible.builtin.import_playbook: validate.yml

- name: Each host shows its status
  hosts: lineage_stack
  gather_facts: false
  become: true
  tasks:
    - name: The host's status is read
      lineage.stack.host_status:
        roles: "{{ _common_plan.roles[inventory_hostname] }}"
      ignore_unreachable: true
      failed_when: false  # the next task shows the failure as this host's status
      register: __stack_status

    - name: The host's status is shown
      lineage.stack.show:
        lines: "{{ ['', inventory_hostname] + __stack_status.lines | default([__stack_fault]) }}"
      vars:
        __stack_fault: >-
          {{ 'UNREACHABLE' if __stack_status is unreachable else 'CANNOT BE READ' }}:
          {{ __stack_status.msg | default('no reason was given') | trim }}
      throttle: 1

    - name: The monitor is asked for its critical problems
      ansible.builtin.import_role:
        name: lineage.stack.lineage_monitor
        tasks_from: problems
      vars:
        _lineage_monitor_recheck: false
      when: "'lineage_monitor' in _common_plan.roles[inventory_hostname]"

    - name: The play ends with its verdict
      ansible.builtin.import_role:
        name: lineage.stack._common
        tasks_from: verdict
      tags: [always]
