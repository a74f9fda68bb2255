---
__lineage_verify_config: "{{ lookup('lineage.stack.settings', 'lineage_verify') }}"
__lineage_verify_runs: "{{ __lineage_verify_config.coverage.runs and not ansible_check_mode }}"
__lineage_verify_plan: >-
  {{ lookup('lineage.stack.settings', 'lineage_verify', 'request', keys=__lineage_verify_keys, marquez=_common_gateway | default({})) }}
# site.yml leaves the search for silent tasks to verify.yml.
__lineage_verify_surveys: "{{ _common_installation.steps is not defined }}"
__lineage_verify_result: "{{ __lineage_verify_checked if 'connections' in __lineage_verify_checked | default({}) else __lineage_verify_run }}"
__lineage_verify_proof: >-
  Of the run {{ __lineage_verify_run.run_id }}:
  {{ __lineage_verify_result.connections.items() | map('join', ' ') | join(', ') }} every event.
__lineage_verify_audit: "{{ lookup('lineage.stack.settings', 'lineage_verify', 'audit', gateway=_common_gateway | default({})) }}"
