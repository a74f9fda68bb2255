---
- name: The settings are known
  lineage.stack.settings:
    role: airflow_existing
  register: __airflow_existing_settings
