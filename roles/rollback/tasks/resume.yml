---
- name: What was stopped runs again
  lineage.stack.paused_units:
    units: "{{ __rollback_first_turn.units | default([]) + __rollback_second_turn.units | default([]) }}"
    state: started
