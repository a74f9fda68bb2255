---
- name: The gateway's login is known
  ansible.builtin.import_tasks: read_gateway.yml

- name: The canary runs
  ansible.builtin.import_tasks: canary.yml

- name: The relays of a cluster are asked
  ansible.builtin.import_tasks: receipts.yml

- name: The lineage tests run
  ansible.builtin.import_tasks: tests.yml

- name: Duplicate datasets are looked for
  ansible.builtin.import_tasks: duplicates.yml

- name: The result is noted
  ansible.builtin.import_tasks: note.yml

- name: Airflow's runs are audited
  ansible.builtin.import_tasks: audit.yml

- name: The play gets its verdict
  ansible.builtin.import_role:
    name: lineage.stack._common
    tasks_from: verdict
