---
- name: The host is prepared
  ansible.builtin.include_role:
    name: lineage.stack.stack_host
  when: __stack_host_done is not defined

- name: The settings are known
  lineage.stack.settings:
    role: gateway
  register: __gateway_settings

- name: The gateway has its own account
  ansible.builtin.user:
    name: lineage-gateway
    system: true
    home: /nonexistent
    create_home: false
    shell: /usr/sbin/nologin
  when: "'lineage-gateway' not in __stack_host_facts.accounts"

- name: The program nginx is installed
  lineage.stack.packages:
    names: [nginx, openssl]
    mask: [nginx.service]
    network: "{{ __stack_host_settings.value.network }}"
  when: "['nginx', 'openssl'] is not subset(__stack_host_facts.packages)"

- name: Marquez's producers and readers are known
  ansible.builtin.include_tasks: access.yml
  when: __gateway_settings.value.marquez is not none

- name: The gateway is configured
  lineage.stack.files:
    files:
      - path: /etc/lineage-gateway/site.pem
        state: "{{ 'file' if __gateway_settings.value.own_certificate else 'absent' }}"
        content: "{{ __gateway_settings.value.own_certificate }}"
        mode: "0600"
        secret: true
      - path: /etc/lineage-gateway/producers.conf
        if: "{{ __gateway_settings.value.marquez is not none }}"
        template: producers.conf.j2
        mode: "0600"
        secret: true
      - path: /run/lineage-gateway
        state: directory
        keep: true
      - path: /etc/lineage-gateway/nginx.conf
        template: nginx.conf.j2
        validate: [nginx, -t, -q, -e, stderr, -c, "%s"]
      - path: /etc/systemd/system/lineage-gateway.service
        template: lineage-gateway.service.j2
  register: __gateway_files

- name: The gateway runs
  lineage.stack.services:
    units:
      - name: lineage-gateway.service
        reload_on: >-
          {{ ['/etc/lineage-gateway/nginx.conf', '/etc/lineage-gateway/producers.conf', __gateway_settings.value.certificate]
             | select | list }}
    pending: "{{ __gateway_files.paths }}"
