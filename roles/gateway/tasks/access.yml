---
- name: The gateway's secrets are read, or generated once
  lineage.stack.secrets:
    wanted: "{{ __gateway_settings.value.marquez.secrets.wanted | selectattr('name', 'match', 'gateway_') }}"
  delegate_to: "{{ __gateway_settings.value.marquez.secrets.host }}"
  register: __gateway_secrets
  no_log: true

- name: The tokens and logins are known
  lineage.stack.settings:
    role: gateway
    view: access
    inputs:
      values: "{{ __gateway_secrets.secrets }}"
  register: __gateway_access

- name: Readers can log in
  lineage.stack.gateway_logins:
    path: /etc/lineage-gateway/readers
    group: lineage-gateway
    logins: "{{ __gateway_access.value.readers }}"
