---
- name: The system packages are installed
  lineage.stack.packages:
    names: "{{ __airflow_config.release.system_packages }}"
    network: "{{ __stack_host_settings.value.network }}"
  when: __airflow_config.release.system_packages is not subset(__stack_host_facts.packages)
  async: "{{ __stack_head_start | default(0) }}"
  poll: 0
