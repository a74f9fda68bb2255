---
- name: The monitor's timers run, and its socket listens
  lineage.stack.ensure:
    network: "{{ _common_network }}"
    environment: "{{ __lineage_monitor_duckdb if __lineage_monitor_settings.duckdb else omit }}"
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
      - path: /opt/lineage-agent/duckdb
        if: "{{ not __lineage_monitor_settings.duckdb }}"
        state: absent
      - path: "{path}"
        each: "{{ __lineage_monitor_marquez + __lineage_monitor_settings.files }}"
        mode: "0600"
        secret: true
      - path: /etc/systemd/system/{name}.service
        each: "{{ __lineage_monitor_settings.jobs }}"
        template: job.service.j2
      - path: /etc/systemd/system/{name}.{trigger}
        each: "{{ __lineage_monitor_settings.jobs }}"
        template: trigger.j2
    units: "{{ __lineage_monitor_settings.triggers }}"
    exclusive: [lineage-monitor.timer, lineage-check-*.timer]
