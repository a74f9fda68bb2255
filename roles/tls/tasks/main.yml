---
- name: The host is prepared
  ansible.builtin.include_role:
    name: lineage.stack.lineage_agent
  when: __lineage_agent_done is not defined

- name: The settings are known
  lineage.stack.settings:
    role: tls
  register: __tls_settings

- name: Servers share the key through a group
  ansible.builtin.group:
    name: lineage-tls
    system: true
  when: "'lineage-tls' not in __stack_host_facts.groups"

- name: The host has a current certificate
  lineage.stack.host_certificate:
    names: "{{ __tls_settings.value.names }}"
    generation: "{{ __tls_settings.value.generation }}"
  register: __tls_files

- name: The renewal has its units
  lineage.stack.files:
    files:
      - path: /etc/systemd/system/lineage-certificate.service
        template: lineage-certificate.service.j2
      - path: /etc/systemd/system/lineage-certificate.timer
        template: lineage-certificate.timer.j2

- name: The certificate renews itself
  lineage.stack.services:
    units:
      - name: lineage-certificate.timer
