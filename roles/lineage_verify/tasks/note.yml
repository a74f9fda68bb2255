---
# __lineage_verify_found has the sentences that the summary gets. Used alone, a role has no summary after it.
- name: The result is noted for the summary
  ansible.builtin.set_fact:
    __stack_proven: "{{ __stack_proven | default([]) + __lineage_verify_found.proven }}"
    __stack_problems: "{{ __stack_problems | default([]) + __lineage_verify_found.problems }}"
    __stack_notices: >-
      {{ __stack_notices | default([]) + __lineage_verify_found.notices
         + (['Check mode runs no job, so nothing was proven.'] if ansible_check_mode else []) }}

- name: The result is summed up
  ansible.builtin.include_tasks: "{{ role_path }}/../lineage_verify/tasks/summary.yml"
  vars:
    __lineage_verify_hosts: ["{{ inventory_hostname }}"]
    __lineage_verify_failed_hosts: []
  when: __stack_summary_follows is not defined
