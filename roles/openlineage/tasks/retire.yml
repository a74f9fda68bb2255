---
- name: The connections that keep their relay are known
  lineage.stack.settings:
    role: openlineage
    view: retirement
  register: __openlineage_retirement

- name: The relays of removed connections have delivered their backlog, and are gone
  lineage.stack.retired_relays:
    wanted: "{{ __openlineage_retirement.value.wanted }}"
    state: absent
    keep_days: "{{ __openlineage_retirement.value.keep_days }}"
    drop_backlog: "{{ __openlineage_retirement.value.drop_backlog }}"
  register: __openlineage_retired

- name: The play's verdict names the relays that had to stay
  ansible.builtin.set_fact:  # noqa: var-naming[no-role-prefix]
    __stack_problems: "{{ __stack_problems | default([]) + __openlineage_retired.problems }}"
    __stack_notices: "{{ __stack_notices | default([]) + __openlineage_retired.notices }}"
  when: (__openlineage_retired.problems + __openlineage_retired.notices) | length > 0
