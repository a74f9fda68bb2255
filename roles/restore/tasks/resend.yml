---
- name: Marquez has the events that were saved from its replaced database
  vars:
    __restore_marquez: "{{ lookup('lineage.stack.settings', 'restore', 'marquez') }}"
  block:
    - name: The events since the dump are sent to Marquez again
      lineage.stack.marquez_resend:
        port: "{{ __restore_marquez.port }}"
        admin_port: "{{ __restore_marquez.admin_port }}"
  rescue:
    - name: The verdict says that events still wait
      ansible.builtin.import_role:
        name: lineage.stack._common
        tasks_from: note
      vars:
        _common_problems:
          - >-
            Events since Marquez's dump still wait in /var/lib/lineage-stack/resend, as the error above says.
            The next site.yml goes on with them.
