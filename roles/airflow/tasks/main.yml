---
- name: The inventory and the host are checked
  ansible.builtin.import_role:
    name: lineage.stack._common
    tasks_from: check
  vars:
    _common_role: airflow

- name: The host has the agent
  ansible.builtin.import_role:
    name: lineage.stack.lineage_agent
    tasks_from: install

- name: The host has its relays
  ansible.builtin.import_role:
    name: lineage.stack.openlineage
    tasks_from: install

- name: Airflow's secrets are known
  ansible.builtin.import_tasks: secrets.yml

- name: The webserver's CA is known
  ansible.builtin.import_tasks: read_webserver.yml

- name: The DAGs are fetched from git
  ansible.builtin.include_tasks: git.yml
  when: __airflow_config.code.git is not none

- name: The Python requirements are resolved
  ansible.builtin.import_tasks: resolve.yml

- name: The environment of dbt is ready
  ansible.builtin.include_tasks: dbt.yml
  when: __airflow_config.dbt

- name: The release and the DAGs are ready beside the live ones
  ansible.builtin.import_tasks: prepare.yml

- name: The logs' bucket and the secrets backend answer
  ansible.builtin.include_tasks: remote_check.yml
  when: __airflow_config.remote_stores | length > 0

- name: Airflow's database and broker run, if they belong on this host
  ansible.builtin.import_tasks: servers.yml

- name: The release and the DAGs are live
  ansible.builtin.import_tasks: activate.yml

- name: The schedulers know the canary's workers
  ansible.builtin.import_tasks: announce.yml

- name: The DAGs' branch is followed only if the inventory says so
  ansible.builtin.include_tasks: "{{ 'follow.yml' if __airflow_follower else 'unfollow.yml' }}"
  when: __airflow_follower is not none or _common_host.follower
