---
- name: Airflow's release and the DAGs are built beside the live ones
  lineage.stack.ensure:
    network: "{{ _common_network }}"
    packages: "{{ __airflow_system_packages + _airflow_more_packages | default([]) }}"
    environment:
      root: /opt/airflow/releases
      name: "{{ __airflow_config.release.version }}"
      lock: "{{ __airflow_locks.airflow | default(lookup('ansible.builtin.file', __airflow_config.release.lock_file)) }}"
      logins: "{{ __airflow_asked.logins | default([]) }}"
      imports: "{{ __airflow_config.release.imports }}"
      forbidden: "{{ __airflow_config.release.forbidden }}"
      after_packages: "{{ __airflow_config.release.build_needs_system or __airflow_project_packages | length > 0 }}"
    users:
      - {name: airflow, home: /var/lib/airflow, groups: [lineage-spool]}
    code: "{{ __airflow_code }}"
    files:
      - {path: /etc/airflow, state: directory, group: airflow, mode: "0750"}
      - {path: /var/lib/airflow, state: directory, owner: airflow, group: airflow, mode: "0750"}
      - {path: /var/log/airflow, state: directory, owner: airflow, group: airflow, mode: "2770"}
      - path: /etc/airflow/trust.pem
        content: "{{ __airflow_run.trust }}"
        quiet: true
      - path: /opt/airflow/code/canary.json
        content: "{{ lookup('lineage.stack.settings', 'airflow', 'canary_manifest') }}"
  register: __airflow_staged

- name: New DAGs are tested before they go live
  ansible.builtin.include_tasks: tested.yml
  when: __airflow_is_new
