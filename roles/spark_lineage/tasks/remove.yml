---
- name: Spark is as it was without lineage
  lineage.stack.spark_listener:
    state: absent
