---
- name: Airflow's configuration and units are in place
  lineage.stack.files:
    files: "{{ __airflow_other_files + __airflow_option_files.values() | list + [__airflow_declared_file] }}"
  register: __airflow_files

- name: Accounts for run_as_user can read Airflow's files and write lineage
  ansible.builtin.user:
    name: "{{ item }}"
    groups: [airflow, lineage-spool]
    append: true
  loop: "{{ __airflow_config.run_as_users }}"
  when: not (ansible_check_mode and __airflow_folders is changed)

# Under --limit, a new worker's canary task must still reach the hosts that parse the DAGs.
- name: Schedulers outside this play know the canary's workers
  lineage.stack.files:
    files:
      - path: /opt/airflow/code/canary.json
        content: "{{ __airflow_run.canary_manifest }}"
  delegate_to: "{{ item }}"
  loop: "{{ __airflow_config.schedulers | difference(ansible_play_hosts_all) }}"
  run_once: true  # noqa: run-once[task]
