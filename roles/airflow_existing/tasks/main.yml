---
- name: Check the installation
  ansible.builtin.include_tasks: check.yml
  when: __airflow_existing_checked is not defined

- name: Switch lineage on or off
  ansible.builtin.include_tasks: "{{ 'add' if __airflow_existing_config.enabled else 'remove' }}.yml"
