---
- name: The monitor's critical problems are known
  lineage.stack.critical_problems:
    recheck: "{{ _lineage_monitor_recheck | default(true) }}"
  ignore_unreachable: true
  register: _lineage_monitor_result
