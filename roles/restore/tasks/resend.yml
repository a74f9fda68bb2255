---
- name: Marquez has the events that were saved from its replaced database
  block:
    - name: Marquez's ports are known
      lineage.stack.settings:
        role: restore
        view: marquez
      register: __restore_marquez

    - name: The events since the dump are sent to Marquez again
      lineage.stack.marquez_resend:
        port: "{{ __restore_marquez.value.port }}"
        admin_port: "{{ __restore_marquez.value.admin_port }}"
  rescue:
    - name: The verdict says that events still wait
      ansible.builtin.set_fact:
        __stack_problems: "{{ __stack_problems | default([]) + [__restore_problem] }}"
      vars:
        __restore_problem: >-
          Events since Marquez's dump still wait in /var/lib/lineage-stack/resend, and the next site.yml goes on with
          them. {{ ansible_failed_result.msg }}
