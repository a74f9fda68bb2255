---
- name: Airflow is deployed
  ansible.builtin.import_tasks: deployed.yml

- name: The DAGs are fetched from git
  ansible.builtin.include_tasks: git.yml
  when: __airflow_config.code.git is not none

- name: The DAGs are staged beside the live ones
  lineage.stack.ensure:
    code: "{{ __airflow_code }}"
  register: __airflow_staged

- name: Nothing but DAGs has changed
  lineage.stack.fail:
    msg: >-
      Plugins, modules, local settings or dbt have changed too, or the packages that a file asks for, and they need a
      restart. Use the tag airflow.
  when: __airflow_staged.paths | select('search', '/[.]digests/(plugins|modules|config|dbt-bin|[.]packages)$') | length > 0

# Declared connections and variables are not applied here, so the test sees only the stored ones.
- name: New DAGs are tested before they go live
  ansible.builtin.include_tasks: tested.yml
  vars:
    __airflow_tested_content: {variables: {}, connections: []}
  when: __airflow_is_new

- name: The new DAGs are switched in
  ansible.builtin.import_tasks: switch.yml
