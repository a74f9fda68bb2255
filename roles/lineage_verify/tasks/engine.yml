---
# The proof of one engine on this host. __lineage_verify_engine names its role.
- name: The engine's settings are known
  lineage.stack.settings:
    role: "{{ __lineage_verify_engine }}"
  register: __lineage_verify_engine_settings

- name: The engine's lineage is proven
  when: __lineage_verify_engine_settings.value.coverage.runs and not ansible_check_mode
  vars:
    __lineage_verify_keeper: "{{ __lineage_verify_engine_settings.value.marquez_host }}"
    __lineage_verify_options: "{{ __lineage_verify_engine_request.value }}"
  block:
    - name: The login that reads the engine's run back is read
      lineage.stack.secrets:
        wanted: [{name: gateway_verify_password}]
        generate: false
      delegate_to: "{{ __lineage_verify_keeper or inventory_hostname }}"
      when: __lineage_verify_keeper is not none
      ignore_unreachable: true
      register: __lineage_verify_reader
      no_log: true

    - name: That login exists
      ansible.builtin.fail:
        msg: >-
          The lineage of {{ __lineage_verify_engine }} is unproven:
          {{ __lineage_verify_reader.problem | default(__lineage_verify_keeper ~ ' cannot be reached.') }}
      when: __lineage_verify_keeper is not none and 'secrets' not in __lineage_verify_reader

    - name: The options of the engine's proof are known
      lineage.stack.settings:
        role: "{{ __lineage_verify_engine }}"
        view: proof
        inputs:
          marquez: "{{ __lineage_verify_reader }}"
      register: __lineage_verify_engine_request

    - name: The lineage of the engine's canary arrives
      lineage.stack.engine_verify:
        engine: "{{ __lineage_verify_options.engine }}"
        canary: "{{ __lineage_verify_options.canary }}"
        namespace: "{{ __lineage_verify_options.namespace }}"
        marquez: "{{ __lineage_verify_options.marquez }}"
        relays: "{{ __lineage_verify_options.relays }}"
        timeout: "{{ __lineage_verify_options.timeout }}"
        lineage_timeout: "{{ __lineage_verify_options.lineage_timeout }}"
      register: __lineage_verify_engine_run

- name: The engine's result is kept
  ansible.builtin.import_tasks: note.yml
  vars:
    __lineage_verify_coverage: "{{ __lineage_verify_engine_settings.value.coverage }}"
    __lineage_verify_found:
      proven: "{{ [__lineage_verify_engine_run] | reject('skipped') | map(attribute='msg') }}"
      problems: "{{ __lineage_verify_coverage.problems }}"
      notices: "{{ __lineage_verify_coverage.notices }}"
