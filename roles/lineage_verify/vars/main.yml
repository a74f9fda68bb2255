---
# site.yml checks its hosts first, and verify.yml does not.
__lineage_verify_deploying: "{{ __stack_host_facts is defined }}"
__lineage_verify_config: "{{ __lineage_verify_settings.value }}"
__lineage_verify_plan: "{{ __lineage_verify_request.value }}"
__lineage_verify_result: "{{ __lineage_verify_run if __lineage_verify_judged is skipped else __lineage_verify_judged }}"
__lineage_verify_proof: >-
  Of the run {{ __lineage_verify_run.run_id }}:
  {{ __lineage_verify_result.connections.items() | map('join', ' ') | join(', ') }} every event.
