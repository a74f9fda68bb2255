---
- name: The inventory and the host are checked
  ansible.builtin.import_role:
    name: lineage.stack._common
    tasks_from: check
  vars:
    _common_role: airflow_existing

- name: The existing Airflow is checked
  ansible.builtin.import_tasks: check.yml

- name: Lineage has its way out
  when: __airflow_existing_config.enabled
  block:
    - name: The host has the agent
      ansible.builtin.include_role:
        name: lineage.stack.lineage_agent
        tasks_from: install

    - name: The relays run
      ansible.builtin.include_role:
        name: lineage.stack.openlineage
        tasks_from: install

- name: Lineage is switched on or off
  ansible.builtin.import_tasks: deploy.yml
