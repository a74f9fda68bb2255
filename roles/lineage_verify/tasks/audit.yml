---
- name: The audit's Marquez login is read
  ansible.builtin.import_role:
    name: lineage.stack._common
    tasks_from: read_gateway
  vars:
    _common_secret_names: gateway_verify
  when: __lineage_verify_audit.needs_gateway

- name: Airflow's runs are compared with Marquez
  lineage.stack.lineage_audit:
    marquez: "{{ __lineage_verify_audit.options.marquez }}"
    settings: "{{ __lineage_verify_audit.options.settings }}"
    existing: "{{ __lineage_verify_audit.options.existing }}"
  when: __lineage_verify_audit.options is not none
  register: __lineage_verify_audited

- name: The audit is shown
  lineage.stack.show:
    lines: "{{ __lineage_verify_audited.report | default([]) }}"

- name: The audit's result is noted
  ansible.builtin.import_role:
    name: lineage.stack._common
    tasks_from: note
  vars:
    _common_problems: "{{ __lineage_verify_audited.problems | default([]) }}"
    _common_notices: "{{ __lineage_verify_audit.notices + __lineage_verify_audited.notices | default([]) }}"
