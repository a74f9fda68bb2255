---
- name: The units that were stopped run again
  lineage.stack.paused_units:
    units: "{{ __common_first_turn.units | default([]) + __common_second_turn.units | default([]) }}"
    state: started
