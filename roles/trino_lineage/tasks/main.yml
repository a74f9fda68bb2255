---
- name: Trino is checked
  ansible.builtin.include_tasks: check.yml
  when: __trino_lineage_settings is not defined

- name: Lineage has its way out
  ansible.builtin.include_role:
    name: lineage.stack.openlineage
  when: __trino_lineage_settings.value.enabled and __openlineage_done is not defined

- name: The listener's settings are known
  lineage.stack.settings:
    role: trino_lineage
    view: with_access
    inputs:
      gateway: "{{ __openlineage_gateway | default({}) }}"
  register: __trino_lineage_access

- name: Trino has the listener while lineage is on
  lineage.stack.trino_listener:
    listener: "{{ __trino_lineage_access.value.listener }}"
    service: "{{ __trino_lineage_access.value.service }}"
  when: not __trino_lineage_access.value.unread

- name: Marquez's host gave the token
  ansible.builtin.fail:
    msg: Trino is as it was, because its token cannot be read on Marquez's host. Run site.yml when that host is back.
  when: __trino_lineage_access.value.unread and not ansible_check_mode
