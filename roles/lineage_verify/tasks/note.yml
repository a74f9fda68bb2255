---
- name: The result of Airflow's proof is noted
  ansible.builtin.import_role:
    name: lineage.stack._common
    tasks_from: note
  vars:
    _common_proven: "{{ [__lineage_verify_proof] if __lineage_verify_runs else [] }}"
    _common_problems: "{{ __lineage_verify_config.coverage.problems + __lineage_verify_tests.problems | default([]) }}"
    _common_notices: "{{ __lineage_verify_config.coverage.notices + __lineage_verify_tests.notices | default([]) }}"
