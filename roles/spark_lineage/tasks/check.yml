---
- name: The settings are known
  lineage.stack.settings:
    role: spark_lineage
  register: __spark_lineage_settings

- name: Spark can take the listener
  lineage.stack.spark_listener:
    state: checked
    listener: "{{ __spark_lineage_settings.value.listener }}"
    source: "{{ __spark_lineage_settings.value.source }}"
  when: __spark_lineage_settings.value.enabled
