---
- name: The existing Airflow's lineage is switched on or off
  ansible.builtin.include_tasks: "{{ 'add' if __airflow_existing_config.enabled else 'remove' }}.yml"
