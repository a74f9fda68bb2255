---
- name: Judge the inventory
  ansible.builtin.import_playbook: validate.yml

- name: Show each host
  hosts: lineage_stack
  gather_facts: false
  become: true
  tasks:
    - name: The host is read
      lineage.stack.host_status:
        roles: "{{ __stack_plan.roles[inventory_hostname] }}"
      ignore_unreachable: true
      failed_when: false  # the next task shows the failure as this host's status
      register: __stack_status

    - name: The host's status
      ansible.builtin.debug:
        msg: "{{ __stack_status.text if 'text' in __stack_status else __stack_fault }}"
      vars:
        __stack_fault: >-
          {{ 'UNREACHABLE' if __stack_status is unreachable else 'CANNOT BE READ' }}:
          {{ __stack_status.msg | default('no reason was given') | trim }}

- name: Sum up
  ansible.builtin.import_playbook: parts/summary.yml
