---
- name: Airflow's configuration and units are in place
  lineage.stack.files:
    files:
      - path: /etc/airflow/secrets/{name}
        each: "{{ __airflow_run.secret_files }}"
        group: airflow
        mode: "0640"
        secret: true
      - "{{ __airflow_option_files.environment }}"
      - "{{ __airflow_option_files.options }}"
      - path: "{path}"
        each: "{{ __airflow_run.openlineage.ca_files }}"
      - path: /etc/airflow/openlineage.yml
        template: openlineage.yml.j2
        group: airflow
        mode: "0640"
        secret: "{{ __airflow_run.openlineage.secret }}"
        keep: "{{ __airflow_run.openlineage.unread }}"
      - path: /etc/airflow/login.json
        content: "{{ __airflow_run.login | to_json }}"
        group: airflow
        mode: "0640"
        secret: true
      - path: /etc/airflow/ldap-ca.pem
        state: "{{ 'file' if __airflow_run.ldap_ca else 'absent' }}"
        content: "{{ __airflow_run.ldap_ca }}"
      - path: /etc/airflow/webserver_config.py
        content: "{{ lookup('ansible.builtin.file', 'webserver_config.py', rstrip=false) }}"
      - path: "{path}"
        each: "{{ __airflow_config.writable_paths }}"
        state: directory
        owner: airflow
        group: airflow
        mode: "2770"
        keep: true
      - path: /etc/sudoers.d/airflow
        state: "{{ 'file' if __airflow_config.run_as_users else 'absent' }}"
        template: sudoers.j2
        mode: "0440"
        validate: [visudo, -c, -q, -f, "%s"]
      - path: /usr/local/bin/airflow
        template: airflow.j2
        mode: "0755"
      - path: /etc/systemd/system/airflow.target
        template: airflow.target.j2
      - path: /etc/systemd/system/{name}
        each: "{{ __airflow_run.units }}"
        template: airflow.service.j2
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
