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
  any_errors_fatal: false  # it would override ignore_unreachable
  register: __stack_host_facts

- name: So can the play's other hosts
  ansible.builtin.fail:
    msg: Nothing was changed, because {{ ansible_play_hosts_all | difference(ansible_play_hosts) | join(', ') }} failed the check.
  when: ansible_play_hosts | length < ansible_play_hosts_all | length
