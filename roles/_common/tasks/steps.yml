---
# Every host goes through every item, or Ansible would order the steps by the host that answers first.
- name: The steps of this stage are included
  ansible.builtin.include_role:
    name: lineage.stack.{{ __common_step.role if __common_step.everywhere else '_common' }}
    tasks_from: "{{ __common_step.tasks if __common_step.everywhere else 'step' }}"
    rolespec_validate: false
    apply:
      tags: [always]
  loop: "{{ _common_steps }}"
  loop_control:
    loop_var: __common_step
    label: "{{ __common_step.role }}/{{ __common_step.tasks }}"
