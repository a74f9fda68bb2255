---
- name: The monitor's login for the gateway is read
  ansible.builtin.import_role:
    name: lineage.stack._common
    tasks_from: read_gateway
  vars:
    _common_secret_names: gateway_verify
