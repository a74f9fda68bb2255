---
- name: The step is included for the hosts that need it
  ansible.builtin.include_role:
    name: lineage.stack.{{ __common_step.role }}
    tasks_from: "{{ __common_step.tasks }}"
    rolespec_validate: false
  when: inventory_hostname in (ansible_play_hosts[:1] if __common_step.once else __common_step.hosts)
