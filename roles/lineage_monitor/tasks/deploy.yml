---
- name: The monitor's timers run, and its sockets listen
  lineage.stack.ensure:
    network: "{{ _common_network }}"
    packages: "{{ ['nginx', 'openssl', 'libjs-chart.js', 'python3-xstatic-dagre'] if __lineage_monitor_report else [] }}"
    mask: [nginx.service]
    users:
      - home: /nonexistent
        each: "{{ ['lineage-report'] if __lineage_monitor_report else [] }}"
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
      - path: /etc/lineage-report
        state: "{{ 'directory' if __lineage_monitor_report else 'absent' }}"
      - path: /var/lib/lineage-monitor/report.html
        if: "{{ not __lineage_monitor_report }}"
        state: absent
      - path: /etc/{user}/guard.json
        each: "{{ __lineage_monitor_settings.guards }}"
        group: lineage-report
        mode: "0640"
        secret: true
        validate: [/usr/local/bin/lineage-agent, guard, --check, --config, "%s"]
      - path: /etc/lineage-report/guard.json
        if: "{{ not __lineage_monitor_settings.guards }}"
        state: absent
      - path: /etc/systemd/system/{name}.socket
        each: "{{ __lineage_monitor_settings.guards }}"
        template: "{{ role_path }}/../_common/templates/listener.socket.j2"
      - path: /etc/systemd/system/{name}.service
        each: "{{ __lineage_monitor_settings.guards }}"
        template: "{{ role_path }}/../_common/templates/listener.service.j2"
      - path: /run/{name}
        each: "{{ __lineage_monitor_report }}"
        state: directory
        keep: true
      - path: /etc/{name}/nginx.conf
        each: "{{ __lineage_monitor_report }}"
        template: "{{ role_path }}/../gateway/templates/nginx.conf.j2"
        validate: [nginx, -t, -q, -e, stderr, -c, "%s"]
      - path: /etc/systemd/system/{name}.service
        each: "{{ __lineage_monitor_report }}"
        template: "{{ role_path }}/../gateway/templates/lineage-gateway.service.j2"
    logins: "{{ __lineage_monitor_settings.report.logins if __lineage_monitor_report else omit }}"
    units:
      - each: "{{ __lineage_monitor_settings.triggers }}"
      - each: "{{ __lineage_monitor_settings.guards | map(attribute='units') | flatten }}"
      - each: "{{ __lineage_monitor_report | map('combine', {'name': 'lineage-report.service'}) }}"
    exclusive: >-
      {{ ['lineage-monitor.timer', 'lineage-check-*.timer', 'lineage-report-guard.*']
         + ([] if __lineage_monitor_report else ['lineage-report.service', 'lineage-monitor-report.*']) }}
