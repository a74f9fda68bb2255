---
- name: Trino has the listener while lineage is on
  lineage.stack.trino_listener:
    listener: "{{ __trino_lineage_access.listener }}"
    service: "{{ __trino_lineage_access.service }}"
  when: not __trino_lineage_access.unread

- name: Marquez's host gave Trino's token
  lineage.stack.fail:
    msg: Trino is as it was, because its token cannot be read on Marquez's host. Run site.yml when that host is back.
  when: __trino_lineage_access.unread and not ansible_check_mode
