---
- name: Airflow's environment is built
  lineage.stack.python_release:
    root: /opt/airflow/releases
    name: "{{ __airflow_config.release.version }}"
    lock: "{{ lookup('ansible.builtin.file', __airflow_config.release.lock_file) }}"
    packages: "{{ __airflow_config.release.packages }}"
    imports: "{{ __airflow_config.release.imports }}"
    forbidden: "{{ __airflow_config.release.forbidden }}"
    network: "{{ __stack_host_settings.value.network }}"
  async: "{{ __stack_head_start | default(0) }}"
  poll: 0
  register: __airflow_release
