---
- name: The system packages are installed
  lineage.stack.packages:
    names: "{{ __airflow_config.release.system_packages }}"
    network: "{{ __stack_host_settings.value.network }}"
  when: __airflow_config.release.system_packages is not subset(__stack_host_facts.packages)

- name: Airflow's environment is built
  lineage.stack.python_release:
    root: /opt/airflow/releases
    name: "{{ __airflow_config.release.version }}"
    lock: "{{ lookup('ansible.builtin.file', __airflow_config.release.lock_file) }}"
    packages: "{{ __airflow_config.release.packages }}"
    imports: "{{ __airflow_config.release.imports }}"
    forbidden: "{{ __airflow_config.release.forbidden }}"
    network: "{{ __stack_host_settings.value.network }}"
  async: "{{ 3600 if __airflow_head_start | default(false) else 0 }}"
  poll: 0
  # A background task's arguments pass through a file, so a URL with a login gets no head start.
  when: >-
    not __airflow_head_start | default(false)
    or '@' not in [__stack_host_settings.value.network, __airflow_config.release.packages] | to_json
  vars:
    ansible_async_dir: /run/lineage-stack-async
  register: __airflow_release
