---
- name: The lineage tests and the silent tasks are shown
  ansible.builtin.debug:
    msg: "{{ (__lineage_verify_tests.report + __lineage_verify_note) | join('\n') }}"
  vars:
    __lineage_verify_note: >-
      {{ ['site.yml fails only for a run that it started. verify.yml fails for any.']
         if __lineage_verify_deploying and 'failed' in __lineage_verify_tests.dags | map(attribute='state') else [] }}

# A run from before a deployment says nothing against it, and the DAG may have changed with it.
- name: Every lineage test passes
  ansible.builtin.fail:
    msg: >-
      The canary's lineage arrives, but the lineage test fails for {{ __lineage_verify_failed | join(', ') }}.
      See above. Correct the DAG and run it, or correct lineage_verify_dags.
  vars:
    __lineage_verify_failed: >-
      {{ __lineage_verify_tests.dags | selectattr('state', 'eq', 'failed')
         | selectattr('triggered', 'in', [true] if __lineage_verify_deploying else [true, false])
         | map(attribute='dag_id') | unique }}
  when: __lineage_verify_failed | length > 0
