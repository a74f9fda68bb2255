---
- name: The installed versions stand in for those that the inventory leaves out
  ansible.builtin.import_role:
    name: lineage.stack._common
    tasks_from: recall

- name: The host is checked
  ansible.builtin.import_role:
    name: lineage.stack._common
    tasks_from: check_host

- name: Airflow is deployed
  ansible.builtin.import_tasks: deployed.yml

- name: The DAGs are fetched from git
  ansible.builtin.include_tasks: git.yml
  when: __airflow_config.code.git is not none

- name: The DAGs are staged beside the live ones
  lineage.stack.ensure:
    code: "{{ __airflow_code }}"
  register: __airflow_staged

- name: The staged DAGs are tested
  ansible.builtin.import_tasks: tested.yml
  vars:
    __airflow_only_plans: true
