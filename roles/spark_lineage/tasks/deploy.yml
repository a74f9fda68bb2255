---
- name: Spark has the listener while lineage is on
  lineage.stack.spark_listener:
    listener: "{{ __spark_lineage_access.listener }}"
    source: "{{ __spark_lineage_access.source }}"
  when: not __spark_lineage_access.unread

- name: Marquez's host gave Spark's token
  lineage.stack.fail:
    msg: Spark is as it was, because its token cannot be read on Marquez's host. Run site.yml when that host is back.
  when: __spark_lineage_access.unread and not ansible_check_mode
