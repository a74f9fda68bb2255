---
- name: Data and lineage are watched
  hosts: lineage_stack
  gather_facts: false
  become: true
  tags: [monitor]
  vars_files: [vars/roles.yml]
  tasks:
    - name: The monitor's timers run
      ansible.builtin.include_role:
        name: lineage.stack.lineage_monitor
      when: "'lineage_monitor' in __stack_roles"

    - name: A monitor that was switched off is gone
      ansible.builtin.include_role:
        name: lineage.stack.lineage_monitor
        tasks_from: remove
      when: __stack_host_facts.retired_units | default([]) | select('match', 'lineage-monitor') | length > 0
