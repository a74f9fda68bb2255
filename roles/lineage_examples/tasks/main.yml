---
- name: The examples' logins are read
  lineage.stack.secrets:
    wanted: "{{ __lineage_examples_settings.secrets.wanted }}"
    generate: false
  delegate_to: "{{ __lineage_examples_settings.secrets.host }}"
  register: __lineage_examples_keys
  no_log: true

- name: The examples' warehouse has its tables
  lineage.stack.example_warehouse:
    login: "{{ __lineage_examples_access.warehouse }}"
    script: "{{ __lineage_examples_settings.script }}"
  register: __lineage_examples_warehouse

- name: Each example has run
  lineage.stack.example_runs:
    airflow: "{{ __lineage_examples_access.airflow }}"
    dags: "{{ __lineage_examples_settings.dags }}"
    identity: "{{ __lineage_examples_warehouse.identity }}"
    scheduled: "{{ __lineage_examples_settings.scheduled }}"
    timeout: "{{ __lineage_examples_settings.timeout }}"
  when: __lineage_examples_settings.run
