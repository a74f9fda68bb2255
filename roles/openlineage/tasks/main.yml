---
- name: The host is prepared
  ansible.builtin.include_role:
    name: lineage.stack.lineage_agent
  when: __lineage_agent_done is not defined

- name: The settings are known
  lineage.stack.settings:
    role: openlineage
  register: __openlineage_settings

- name: Producers and relays share the spools through a group
  ansible.builtin.group:
    name: lineage-spool
    system: true
  when: "'lineage-spool' not in __stack_host_facts.groups"

- name: The relay has its own account
  ansible.builtin.user:
    name: lineage-relay
    system: true
    home: /nonexistent
    create_home: false
    shell: /usr/sbin/nologin
  when: "'lineage-relay' not in __stack_host_facts.accounts"

- name: The token and the CA are read from Marquez's host, if it answers
  lineage.stack.secrets:
    wanted: "{{ __openlineage_settings.value.gateway_secrets.wanted | selectattr('name', 'match', 'gateway_token') }}"
    generate: false
  delegate_to: "{{ __openlineage_settings.value.gateway_secrets.host | default(inventory_hostname) }}"
  when: __openlineage_settings.value.gateway_secrets is not none
  ignore_unreachable: true
  any_errors_fatal: false  # it would override ignore_unreachable
  register: __openlineage_gateway
  no_log: true

- name: The relays are known
  lineage.stack.settings:
    role: openlineage
    view: with_access
    inputs:
      gateway: "{{ __openlineage_gateway }}"
  register: __openlineage_relays

- name: Each connection has a spool and a relay
  lineage.stack.files:
    files:
      - path: /var/spool/lineage
        state: directory
      - path: "{spool}"
        each: "{{ __openlineage_relays.value.units }}"
        state: directory
        owner: lineage-relay
        group: lineage-spool
        mode: "2770"
      - path: /etc/lineage-stack/relays
        state: directory
        group: lineage-relay
        mode: "0750"
      - path: /etc/lineage-stack/relays/proxy.env
        content: "{{ __openlineage_relays.value.proxy | lineage.stack.to_env_file }}"
        mode: "0600"
        secret: true
      - path: "{path}"
        each: "{{ __openlineage_relays.value.files }}"
        group: lineage-relay
        mode: "0640"
        secret: true
      - path: /etc/systemd/system/{name}
        each: "{{ __openlineage_relays.value.units }}"
        template: lineage-relay.service.j2
      - path: /etc/systemd/system/{socket}
        each: "{{ __openlineage_relays.value.intakes }}"
        template: lineage-intake.socket.j2
      - path: /etc/systemd/system/{name}
        each: "{{ __openlineage_relays.value.intakes }}"
        template: lineage-intake.service.j2
  register: __openlineage_files

- name: The relays of removed connections give up their ports, and go on delivering
  lineage.stack.retired_relays:
    wanted: "{{ __openlineage_relays.value.wanted }}"
    state: draining
  when: __stack_host_facts.relays | default([]) | difference(__openlineage_relays.value.wanted) | length > 0

- name: The relays run
  lineage.stack.services:
    units: "{{ __openlineage_relays.value.units }}"
    exclusive: "{{ __openlineage_relays.value.in_the_way }}"
    pending: "{{ __openlineage_files.paths + __lineage_agent_files.paths }}"

- name: The intakes take the engines' events
  lineage.stack.services:
    units: "{{ __openlineage_relays.value.intake_units }}"
    exclusive: [lineage-intake-*]
    pending: "{{ __openlineage_files.paths + __lineage_agent_files.paths }}"
  when: __openlineage_relays.value.intakes | length > 0

- name: A restored Marquez gets back the events that it lost
  ansible.builtin.include_tasks: resend.yml
  when:
    - __openlineage_relays.value.own_spools | length > 0
    - (__openlineage_gateway.restored | default(none) or __stack_host_facts.restored | default(none)) is mapping

- name: Later roles know that the relays are there
  ansible.builtin.set_fact:
    __openlineage_done: true
