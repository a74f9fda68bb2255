---
- name: The settings are known
  lineage.stack.settings:
    role: stack_host
  register: __stack_host_settings

- name: The host can take its part
  lineage.stack.host_check:
    environment: "{{ __stack_host_settings.value.environment }}"
    ports: "{{ __stack_host_settings.value.ports }}"
    memory_mb: "{{ __stack_host_settings.value.memory_mb }}"
    disk_mb: "{{ __stack_host_settings.value.disk_mb }}"
    airflow: "{{ __stack_host_settings.value.airflow }}"
    local_database: "{{ __stack_host_settings.value.local_database }}"
    retired_units: "{{ __stack_host_settings.value.retired_units }}"
  ignore_unreachable: "{{ __stack_host_settings.value.dispensable }}"
  register: __stack_host_facts
