---
- name: The summary says how other inventories' hosts send their events again
  ansible.builtin.set_fact:
    __stack_notices: "{{ __stack_notices | default([]) + [__restore_notice] }}"
  vars:
    __restore_notice: >-
      On hosts of other inventories that send to this Marquez, run:
      sudo lineage-agent replay --since {{ '%Y-%m-%dT%H:%M:%SZ' | strftime(__restore_since, utc=true) }}
  when: __restore_since is not none
