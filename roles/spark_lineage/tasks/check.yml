---
- name: Spark can take the listener
  lineage.stack.spark_listener:
    state: checked
    listener: "{{ __spark_lineage_settings.listener }}"
    source: "{{ __spark_lineage_settings.source }}"
  when: __spark_lineage_settings.enabled
