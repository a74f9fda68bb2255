---
- name: The gateway's secrets and CA are read from Marquez's host, if it answers
  lineage.stack.secrets:
    wanted: "{{ __common_marquez.wanted | selectattr('name', 'match', _common_secret_names) }}"
    generate: false
    optional: true
  delegate_to: "{{ groups.marquez[0] | default(inventory_hostname) }}"
  when: groups.marquez | default([]) | length > 0
  ignore_unreachable: true
  any_errors_fatal: false  # it would override ignore_unreachable, and so would run_once
  register: _common_gateway
  no_log: true
