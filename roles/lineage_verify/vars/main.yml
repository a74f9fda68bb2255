---
__lineage_verify_config: "{{ __lineage_verify_settings.value }}"
__lineage_verify_plan: "{{ __lineage_verify_request.value }}"
__lineage_verify_result: "{{ __lineage_verify_run if __lineage_verify_judged is skipped else __lineage_verify_judged }}"
__lineage_verify_verdict: >-
  {%- if __lineage_verify_config.skipped -%}
  {{ __lineage_verify_config.skipped }}
  {%- elif ansible_check_mode -%}
  Check mode runs no DAG, so nothing was proven.
  {%- else -%}
  Lineage works:
  {% for name in __lineage_verify_plan.connections -%}
  {{ name }} {{ __lineage_verify_result.connections[name] | default('was not checked for') }} the canary's run,
  {% endfor -%}
  {{ __lineage_verify_run.run_id }}.
  {%- endif -%}
