---
- name: The gateway has nginx and its own account
  lineage.stack.ensure:
    network: "{{ _common_network }}"
    packages: [nginx, openssl]
    mask: [nginx.service]
    users:
      - {name: lineage-gateway, home: /nonexistent}

- name: The gateway's secrets are read, or generated once
  lineage.stack.secrets:
    wanted: "{{ __gateway_settings.marquez.secrets.wanted | selectattr('name', 'match', 'gateway_') }}"
  delegate_to: "{{ __gateway_settings.marquez.secrets.host | default(inventory_hostname) }}"
  when: __gateway_settings.marquez is not none
  register: __gateway_secrets
  no_log: true

- name: Marquez's readers can log in
  lineage.stack.gateway_logins:
    path: /etc/lineage-gateway/readers
    group: lineage-gateway
    logins: "{{ __gateway_access.readers }}"
  when: __gateway_settings.marquez is not none

- name: The gateway runs
  lineage.stack.ensure:
    files:
      - path: /etc/lineage-gateway/site.pem
        state: "{{ 'file' if __gateway_settings.own_certificate else 'absent' }}"
        content: "{{ __gateway_settings.own_certificate }}"
        mode: "0600"
        secret: true
      - path: /etc/lineage-gateway/producers.conf
        if: "{{ __gateway_settings.marquez is not none }}"
        template: producers.conf.j2
        mode: "0600"
        secret: true
      - path: /etc/{user}/guard.json
        each: "{{ __gateway_access.guards }}"
        group: lineage-gateway
        mode: "0640"
        secret: true
        validate: [/usr/local/bin/lineage-agent, guard, --check, --config, "%s"]
      - path: /etc/lineage-gateway/guard.json
        if: "{{ not __gateway_access.guards }}"
        state: absent
      - path: /etc/systemd/system/{name}.socket
        each: "{{ __gateway_access.guards }}"
        template: "{{ role_path }}/../_common/templates/listener.socket.j2"
      - path: /etc/systemd/system/{name}.service
        each: "{{ __gateway_access.guards }}"
        template: "{{ role_path }}/../_common/templates/listener.service.j2"
      - path: /run/lineage-gateway
        state: directory
        keep: true
      - path: /etc/lineage-gateway/nginx.conf
        template: nginx.conf.j2
        validate: [nginx, -t, -q, -e, stderr, -c, "%s"]
      - path: /etc/systemd/system/lineage-gateway.service
        template: lineage-gateway.service.j2
    exclusive: [lineage-gateway-guard.*]
    units:
      - each: "{{ __gateway_access.guards | map(attribute='units') | flatten }}"
      - name: lineage-gateway.service
        reload_on: >-
          {{ ['/etc/lineage-gateway/nginx.conf', '/etc/lineage-gateway/producers.conf', __gateway_settings.certificate]
             | select | list }}
