---
- name: The metrics' gateway has nginx and its own account
  lineage.stack.ensure:
    network: "{{ _common_network }}"
    packages: [nginx, openssl]
    mask: [nginx.service]
    users:
      - {name: lineage-metrics, home: /nonexistent}

- name: Prometheus's password is read, or generated once
  lineage.stack.secrets:
    wanted: "{{ __lineage_metrics_settings.secrets.wanted }}"
  delegate_to: "{{ __lineage_metrics_settings.secrets.host }}"
  run_once: true  # noqa: run-once[task]
  register: __lineage_metrics_secrets
  no_log: true

- name: Prometheus can log in
  lineage.stack.gateway_logins:
    path: /etc/lineage-metrics/readers
    group: lineage-metrics
    logins: {prometheus: "{{ __lineage_metrics_password }}"}

- name: The host serves its metrics
  lineage.stack.ensure:
    files:
      - path: /etc/lineage-stack/metrics.json
        content: "{{ __lineage_metrics_settings.config }}"
        mode: "0600"
        secret: true
      - path: /etc/systemd/system/{name}.socket
        each: "{{ __lineage_metrics_settings.listeners }}"
        template: "{{ role_path }}/../_common/templates/listener.socket.j2"
      - path: /etc/systemd/system/{name}.service
        each: "{{ __lineage_metrics_settings.listeners }}"
        template: "{{ role_path }}/../_common/templates/listener.service.j2"
      - path: /run/lineage-metrics
        state: directory
        keep: true
      - path: /etc/{name}/nginx.conf
        each: ["{{ __lineage_metrics_settings.server }}"]
        template: "{{ role_path }}/../gateway/templates/nginx.conf.j2"
        validate: [nginx, -t, -q, -e, stderr, -c, "%s"]
      - path: /etc/systemd/system/{name}.service
        each: ["{{ __lineage_metrics_settings.server }}"]
        template: "{{ role_path }}/../gateway/templates/lineage-gateway.service.j2"
    exclusive: [lineage-metrics-*]
    units:
      - each: "{{ __lineage_metrics_settings.listeners | map(attribute='units') | flatten }}"
      - name: lineage-metrics.service
        reload_on: [/etc/lineage-metrics/nginx.conf, "{{ __lineage_metrics_settings.server.certificate }}"]

- name: It is known whether this play has reached every host that serves metrics
  ansible.builtin.set_fact:
    __lineage_metrics_whole: >-
      {{ __lineage_metrics_hosts is subset(ansible_play_hosts)
         and not __lineage_metrics_hosts | map('extract', hostvars, '_common_host') | selectattr('unreachable', 'defined') | list }}
  run_once: true  # noqa: run-once[task]

- name: Prometheus is told of all hosts, or of none
  ansible.builtin.include_tasks: "{{ 'prometheus.yml' if __lineage_metrics_whole else 'untold.yml' }}"
