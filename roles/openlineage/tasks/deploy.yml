---
- name: Each connection has a spool and a running relay
  lineage.stack.ensure:
    groups: [lineage-spool]
    users:
      - {name: lineage-relay, home: /nonexistent}
    files:
      - path: /var/spool/lineage
        state: directory
      - path: "{spool}"
        each: "{{ __openlineage_relays.units }}"
        state: directory
        owner: lineage-relay
        group: lineage-spool
        mode: "2770"
      - path: /etc/lineage-stack/relays
        state: directory
        group: lineage-relay
        mode: "0750"
      - path: /etc/lineage-stack/relays/proxy.env
        content: "{{ __openlineage_relays.proxy | lineage.stack.to_env_file }}"
        mode: "0600"
        secret: true
      - path: "{path}"
        each: "{{ __openlineage_relays.files }}"
        group: lineage-relay
        mode: "0640"
        secret: true
      - path: /etc/systemd/system/{name}
        each: "{{ __openlineage_relays.units }}"
        template: lineage-relay.service.j2
      - path: /etc/systemd/system/{socket}
        each: "{{ __openlineage_relays.intakes }}"
        template: lineage-intake.socket.j2
      - path: /etc/systemd/system/{name}
        each: "{{ __openlineage_relays.intakes }}"
        template: lineage-intake.service.j2
    units:
      - each: "{{ __openlineage_relays.units }}"
    exclusive: "{{ __openlineage_relays.in_the_way }}"
    pending: "{{ _lineage_agent_result.paths }}"
  register: __openlineage_files
