---
- name: Airflow has its own account
  ansible.builtin.user:
    name: airflow
    system: true
    home: /var/lib/airflow
    create_home: false
    shell: /usr/sbin/nologin
    groups: "{{ omit if ansible_check_mode else ['lineage-spool'] }}"
    append: "{{ not ansible_check_mode }}"
  when: >-
    'airflow' not in __stack_host_facts.accounts
    or 'airflow' not in __stack_host_facts.groups['lineage-spool'] | default([])

- name: The system packages are there
  ansible.builtin.import_tasks: packages.yml

- name: The environment is there
  ansible.builtin.import_tasks: build.yml

- name: Airflow has its folders, and trusts its servers
  lineage.stack.files:
    files:
      - {path: /etc/airflow, state: directory, group: airflow, mode: "0750"}
      - {path: /var/lib/airflow, state: directory, owner: airflow, group: airflow, mode: "0750"}
      - {path: /var/log/airflow, state: directory, owner: airflow, group: airflow, mode: "2770"}
      - path: /etc/airflow/trust.pem
        content: "{{ __airflow_run.trust }}"
        quiet: true
      - path: /opt/airflow/code/canary.json
        content: "{{ __airflow_run.canary_manifest }}"
  register: __airflow_folders
