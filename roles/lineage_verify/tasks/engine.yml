---
# The proof of one engine on this host. __lineage_verify_engine names its role.
- name: The engine's settings are known
  lineage.stack.settings:
    role: "{{ __lineage_verify_engine }}"
  register: __lineage_verify_engine_settings

- name: The engine's lineage is proven
  when: __lineage_verify_engine_settings.value.enabled and not ansible_check_mode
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

    - name: The engine's result is shown
      ansible.builtin.debug:
        msg: "{{ [__lineage_verify_engine_run.msg] + __lineage_verify_options.notes }}"

- name: An engine without lineage is named
  ansible.builtin.debug:
    msg: >-
      {{ __lineage_verify_engine }} is off, so nothing was proven. It takes a host in the group marquez or a
      {{ __lineage_verify_engine }}.connection, and {{ __lineage_verify_engine }}.enabled.
  when: not __lineage_verify_engine_settings.value.enabled
