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

- name: The system packages are installed
  lineage.stack.packages:
    names: "{{ __airflow_config.release.system_packages }}"
    network: "{{ __stack_host_settings.value.network }}"
  when: __airflow_config.release.system_packages | length > 0

- name: Airflow's environment is built
  lineage.stack.python_release:
    root: /opt/airflow/releases
    name: "{{ __airflow_config.release.version }}"
    lock: "{{ lookup('ansible.builtin.file', __airflow_config.release.lock_file) }}"
    packages: "{{ __airflow_config.release.packages }}"
    imports: "{{ __airflow_config.release.imports }}"
    forbidden: "{{ __airflow_config.release.forbidden }}"
    network: "{{ __stack_host_settings.value.network }}"
  register: __airflow_release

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
