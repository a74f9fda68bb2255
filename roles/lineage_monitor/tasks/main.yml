---
- name: The host is prepared
  ansible.builtin.include_role:
    name: lineage.stack.lineage_agent
  when: __lineage_agent_done is not defined

- name: The settings are known
  lineage.stack.settings:
    role: lineage_monitor
  register: __lineage_monitor_settings

- name: A reader's login and the CA are read from Marquez's host, if it answers
  lineage.stack.secrets:
    wanted: "{{ __lineage_monitor_settings.value.gateway_secrets.wanted }}"
    generate: false
  delegate_to: "{{ __lineage_monitor_settings.value.gateway_secrets.host | default(inventory_hostname) }}"
  when: __lineage_monitor_settings.value.gateway_secrets is not none
  ignore_unreachable: true
  register: __lineage_monitor_gateway
  no_log: true

- name: The way to Marquez is known
  lineage.stack.settings:
    role: lineage_monitor
    view: marquez_files
    inputs:
      gateway: "{{ __lineage_monitor_gateway }}"
  register: __lineage_monitor_marquez

- name: DuckDB is there for the checks that need it
  lineage.stack.python_release:
    root: /opt/lineage-agent/duckdb
    name: env
    lock: "{{ lookup('ansible.builtin.file', 'locks/duckdb.txt') }}"
    imports: [duckdb]
    network: "{{ __stack_host_settings.value.network }}"
  when: __lineage_monitor_settings.value.duckdb
  register: __lineage_monitor_duckdb

- name: The monitor has its files
  lineage.stack.files:
    files:
      - path: /etc/lineage-stack
        state: directory
        keep: true
      - path: /etc/lineage-stack/monitor
        state: directory
        mode: "0700"
      # The owner of a DuckDB file passes through to that check's baseline.
      - path: /var/lib/lineage-monitor
        state: directory
        mode: "0711"
      - path: /var/log/lineage-monitor
        state: directory
        mode: "0750"
      - path: /opt/lineage-agent/duckdb{{ '/current' if __lineage_monitor_settings.value.duckdb else '' }}
        state: "{{ 'link' if __lineage_monitor_settings.value.duckdb else 'absent' }}"
        target: "{{ __lineage_monitor_duckdb.path | default('') }}"
      - path: "{path}"
        each: "{{ __lineage_monitor_marquez.value + __lineage_monitor_settings.value.files }}"
        mode: "0600"
        secret: true
      - path: /etc/systemd/system/{name}.service
        each: "{{ __lineage_monitor_settings.value.jobs }}"
        template: job.service.j2
      - path: /etc/systemd/system/{name}.{trigger}
        each: "{{ __lineage_monitor_settings.value.jobs }}"
        template: trigger.j2
  register: __lineage_monitor_files

- name: The timers run, and the socket listens
  lineage.stack.services:
    units: "{{ __lineage_monitor_settings.value.triggers }}"
    exclusive: [lineage-monitor.timer, lineage-check-*.timer]
    pending: "{{ __lineage_monitor_files.paths }}"
