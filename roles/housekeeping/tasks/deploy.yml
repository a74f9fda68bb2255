---
- name: The timers for upkeep are set, and Marquez's database has the graph's rules
  lineage.stack.ensure:
    network: "{{ _common_network }}"
    packages: "{{ ['postgresql-client'] if __housekeeping_settings.needs_client else [] }}"
    files:
      - path: /etc/lineage-stack
        state: directory
        keep: true
      - path: /etc/lineage-stack/housekeeping.json
        content: "{{ __housekeeping_settings.limits | to_nice_json }}\n"
      - path: /etc/lineage-stack/close-runs.json
        state: "{{ 'file' if __housekeeping_settings.close_runs else 'absent' }}"
        content: "{{ __housekeeping_settings.close_runs | to_nice_json }}\n"
        mode: "0600"
        secret: true
      - path: /etc/systemd/system/lineage-housekeeping.service
        template: lineage-housekeeping.service.j2
      - path: /etc/systemd/system/lineage-housekeeping.timer
        template: lineage-housekeeping.timer.j2
      - path: /etc/systemd/system/lineage-close-runs.service
        state: "{{ 'file' if __housekeeping_settings.close_runs else 'absent' }}"
        template: lineage-close-runs.service.j2
      - path: /etc/systemd/system/lineage-close-runs.timer
        if: "{{ __housekeeping_settings.close_runs is not none }}"
        template: lineage-close-runs.timer.j2
      - path: /etc/lineage-stack/graph-rules.json
        state: "{{ 'file' if __housekeeping_settings.graph_rules else 'absent' }}"
        content: "{{ __housekeeping_settings.graph_rules | to_nice_json }}\n"
        mode: "0600"
        secret: true
      - path: /etc/systemd/system/lineage-graph-rules.service
        if: "{{ __housekeeping_settings.graph_rules is not none }}"
        template: lineage-graph-rules.service.j2
      - path: /etc/lineage-stack/retention.json
        state: "{{ 'file' if __housekeeping_settings.retention else 'absent' }}"
        content: "{{ __housekeeping_settings.retention | to_nice_json }}\n"
        mode: "0600"
        secret: true
      - path: /etc/systemd/system/lineage-retention.service
        if: "{{ __housekeeping_settings.retention is not none }}"
        template: lineage-retention.service.j2
      - path: /etc/systemd/system/lineage-retention.timer
        if: "{{ __housekeeping_settings.retention is not none }}"
        template: lineage-retention.timer.j2
    units: "{{ __housekeeping_settings.timers + __housekeeping_settings.services }}"
    exclusive: [lineage-close-runs.timer, lineage-graph-rules.service, lineage-retention.timer]
