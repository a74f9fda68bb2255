---
- name: The verifier has its login for the gateway
  when: __lineage_verify_runs and __lineage_verify_config.marquez_secrets is not none
  any_errors_fatal: true
  block:
    - name: The verifier's Marquez login is read
      ansible.builtin.import_role:
        name: lineage.stack._common
        tasks_from: read_gateway
      vars:
        _common_secret_names: gateway_verify

    - name: Marquez's host has given the verifier's login
      lineage.stack.fail:
        msg: "{{ __lineage_verify_away if _common_gateway is unreachable else 'Lineage is unproven: ' ~ _common_gateway.problem }}"
      vars:
        __lineage_verify_away: >-
          Airflow is deployed, lineage unproven: {{ __lineage_verify_config.marquez_secrets.host }} cannot be reached.
          Events wait in the spools. Run site.yml again when it is back.
      when: "'secrets' not in _common_gateway"
