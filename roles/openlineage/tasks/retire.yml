---
- name: The relays of removed connections have delivered their backlog, and are gone
  lineage.stack.retired_relays:
    wanted: "{{ __openlineage_retirement.wanted }}"
    state: absent
    keep_days: "{{ __openlineage_retirement.keep_days }}"
    drop_backlog: "{{ __openlineage_retirement.drop_backlog }}"
  register: __openlineage_retired

- name: The verdict names the relays that had to stay
  ansible.builtin.import_role:
    name: lineage.stack._common
    tasks_from: note
  vars:
    _common_problems: "{{ __openlineage_retired.problems }}"
    _common_notices: "{{ __openlineage_retired.notices }}"
