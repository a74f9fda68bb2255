---
- name: Spark is checked
  ansible.builtin.include_tasks: check.yml
  when: __spark_lineage_settings is not defined

- name: Lineage has its way out
  ansible.builtin.include_role:
    name: lineage.stack.openlineage
  when: __spark_lineage_settings.value.enabled and __openlineage_done is not defined

- name: The listener's settings are known
  lineage.stack.settings:
    role: spark_lineage
    view: with_access
    inputs:
      gateway: "{{ __openlineage_gateway | default({}) }}"
  register: __spark_lineage_access

- name: Spark has the listener while lineage is on
  lineage.stack.spark_listener:
    listener: "{{ __spark_lineage_access.value.listener }}"
    source: "{{ __spark_lineage_access.value.source }}"
  when: not __spark_lineage_access.value.unread

- name: Marquez's host gave the token
  ansible.builtin.fail:
    msg: Spark is as it was, because its token cannot be read on Marquez's host. Run site.yml when that host is back.
  when: __spark_lineage_access.value.unread and not ansible_check_mode
