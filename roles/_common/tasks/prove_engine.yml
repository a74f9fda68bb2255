---
- name: The login that reads the engine's run back is read
  ansible.builtin.import_tasks: read_gateway.yml
  vars:
    _common_secret_names: gateway_verify

- name: The engine's lineage is proven
  when: __common_engine.coverage.runs and not ansible_check_mode
  vars:
    __common_proof: "{{ lookup('lineage.stack.settings', _common_engine, 'proof', marquez=_common_gateway | default({})) }}"
  block:
    - name: Marquez's host has given that login
      lineage.stack.fail:
        msg: >-
          The lineage of {{ _common_engine }} is unproven:
          {{ _common_gateway.problem | default(__common_engine.marquez_host ~ ' cannot be reached.') }}
      when: __common_engine.marquez_host is not none and 'secrets' not in _common_gateway

    - name: The lineage of the engine's canary arrives
      lineage.stack.engine_verify:
        engine: "{{ __common_proof.engine }}"
        canary: "{{ __common_proof.canary }}"
        namespace: "{{ __common_proof.namespace }}"
        marquez: "{{ __common_proof.marquez }}"
        relays: "{{ __common_proof.relays }}"
        timeout: "{{ __common_proof.timeout }}"
        lineage_timeout: "{{ __common_proof.lineage_timeout }}"
      register: __common_engine_run

- name: The engine's result is noted
  ansible.builtin.import_tasks: note.yml
  vars:
    _common_proven: "{{ [__common_engine_run] | reject('skipped') | map(attribute='msg') }}"
    _common_problems: "{{ __common_engine.coverage.problems }}"
    _common_notices: "{{ __common_engine.coverage.notices }}"

- name: A play of your own gets its verdict
  ansible.builtin.include_tasks: verdict.yml
  when: _common_steps is not defined
