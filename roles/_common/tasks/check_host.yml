---
- name: The host can take its part
  lineage.stack.host_check:
    environment: "{{ __common_settings.environment }}"
    ports: "{{ __common_settings.ports }}"
    memory_mb: "{{ __common_settings.memory_mb }}"
    disk_mb: "{{ __common_settings.disk_mb }}"
    airflow: "{{ __common_settings.airflow }}"
    local_database: "{{ __common_settings.local_database }}"
    retired_units: "{{ __common_settings.retired_units }}"
    databases: "{{ __common_settings.databases }}"
    copies: "{{ __common_settings.copies }}"
  ignore_unreachable: "{{ __common_settings.dispensable }}"
  any_errors_fatal: false  # it would override ignore_unreachable
  register: _common_host
