---
- name: The settings are known
  lineage.stack.settings:
    role: stack_state
    inputs:
      in_play: "{{ ansible_play_hosts_all }}"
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
    databases: "{{ __stack_host_settings.value.databases }}"
    copies: "{{ __stack_host_settings.value.copies }}"
  ignore_unreachable: "{{ __stack_host_settings.value.dispensable }}"
  any_errors_fatal: false  # it would override ignore_unreachable
  register: __stack_host_facts

- name: So can the play's other hosts
  ansible.builtin.fail:
    msg: Nothing was changed, because {{ ansible_play_hosts_all | difference(ansible_play_hosts) | join(', ') }} failed the check.
  when: ansible_play_hosts | length < ansible_play_hosts_all | length

- name: The first scheduler and Marquez's host are asked, though --limit leaves them out
  lineage.stack.host_memory:
  delegate_to: "{{ item }}"
  loop: "{{ __stack_host_settings.value.absent }}"
  ignore_unreachable: true
  any_errors_fatal: false  # it would override ignore_unreachable
  run_once: true  # noqa: run-once[task]
  register: __stack_host_absent

- name: The inventory loses nothing that the hosts hold
  lineage.stack.settings:
    role: stack_state
    view: compared
    inputs:
      memories: "{{ dict(__stack_host_present | selectattr(1) | list + __stack_host_away | selectattr(1) | list) }}"
      restoring: "{{ __stack_restoring | default(false) }}"
  vars:
    __stack_host_present: >-
      {{ ansible_play_hosts
         | zip(ansible_play_hosts | map('extract', hostvars, ['__stack_host_facts', 'memory']) | map('default', none)) }}
    __stack_host_answers: "{{ __stack_host_absent.results | default([]) }}"
    __stack_host_away: "{{ __stack_host_answers | map(attribute='item') | zip(__stack_host_answers | map(attribute='memory', default=false)) }}"
  run_once: true  # noqa: run-once[task]
  register: __stack_installation
