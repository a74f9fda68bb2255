---
- name: The host is prepared
  ansible.builtin.include_role:
    name: lineage.stack.lineage_agent
  when: __lineage_agent_done is not defined

- name: The settings are known
  lineage.stack.settings:
    role: housekeeping
  register: __housekeeping_settings

- name: The host has a client for Marquez's external database
  lineage.stack.packages:
    names: [postgresql-client]
    network: "{{ __housekeeping_settings.value.network }}"
  when: __housekeeping_settings.value.needs_client

- name: The timers have their files
  lineage.stack.files:
    files:
      - path: /etc/lineage-stack
        state: directory
        keep: true
      - path: /etc/lineage-stack/housekeeping.json
        content: "{{ __housekeeping_settings.value.limits | to_nice_json }}\n"
      - path: /etc/lineage-stack/close-runs.json
        state: "{{ 'file' if __housekeeping_settings.value.close_runs else 'absent' }}"
        content: "{{ __housekeeping_settings.value.close_runs | to_nice_json }}\n"
        mode: "0600"
        secret: true
      - path: /etc/systemd/system/lineage-housekeeping.service
        template: lineage-housekeeping.service.j2
      - path: /etc/systemd/system/lineage-housekeeping.timer
        template: lineage-housekeeping.timer.j2
      - path: /etc/systemd/system/lineage-close-runs.service
        state: "{{ 'file' if __housekeeping_settings.value.close_runs else 'absent' }}"
        template: lineage-close-runs.service.j2
      - path: /etc/systemd/system/lineage-close-runs.timer
        if: "{{ __housekeeping_settings.value.close_runs is not none }}"
        template: lineage-close-runs.timer.j2
      - path: /etc/lineage-stack/retention.json
        state: "{{ 'file' if __housekeeping_settings.value.retention else 'absent' }}"
        content: "{{ __housekeeping_settings.value.retention | to_nice_json }}\n"
        mode: "0600"
        secret: true
      - path: /etc/systemd/system/lineage-retention.service
        if: "{{ __housekeeping_settings.value.retention is not none }}"
        template: lineage-retention.service.j2
      - path: /etc/systemd/system/lineage-retention.timer
        if: "{{ __housekeeping_settings.value.retention is not none }}"
        template: lineage-retention.timer.j2
  register: __housekeeping_files

- name: The timers run
  lineage.stack.services:
    units: "{{ __housekeeping_settings.value.timers }}"
    exclusive: [lineage-close-runs.timer, lineage-retention.timer]
    pending: "{{ __housekeeping_files.paths }}"
