---
- name: The settings are known
  lineage.stack.settings:
    role: lineage_examples
  register: __lineage_examples_settings

- name: The logins are read
  lineage.stack.secrets:
    wanted: "{{ __lineage_examples_settings.value.secrets.wanted }}"
    generate: false
  delegate_to: "{{ __lineage_examples_settings.value.secrets.host }}"
  register: __lineage_examples_keys
  no_log: true

- name: The logins exist
  ansible.builtin.fail:
    msg: "The examples are not deployed yet: {{ __lineage_examples_keys.problem }}"
  when: __lineage_examples_keys.problem is not none

- name: The warehouse's address and Airflow's are known
  lineage.stack.settings:
    role: lineage_examples
    view: access
    inputs:
      values: "{{ __lineage_examples_keys.secrets }}"
  register: __lineage_examples_access

- name: The warehouse has its tables
  lineage.stack.example_warehouse:
    login: "{{ __lineage_examples_access.value.warehouse }}"
    script: "{{ __lineage_examples_settings.value.script }}"
  register: __lineage_examples_warehouse

- name: Each example has run
  lineage.stack.example_runs:
    airflow: "{{ __lineage_examples_access.value.airflow }}"
    dags: "{{ __lineage_examples_settings.value.dags }}"
    identity: "{{ __lineage_examples_warehouse.identity }}"
    scheduled: "{{ __lineage_examples_settings.value.scheduled }}"
    timeout: "{{ __lineage_examples_settings.value.timeout }}"
  when: __lineage_examples_settings.value.run
