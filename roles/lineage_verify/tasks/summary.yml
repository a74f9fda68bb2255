---
- name: The verdict is known
  lineage.stack.settings:
    role: stack_state
    view: summary
    inputs:
      reports: >-
        {%- set reports = {} -%}
        {%- for name in __lineage_verify_hosts -%}
        {%-   set host = hostvars[name] -%}
        {%-   set _ = reports.update({name: {
                'proven': host['__stack_proven'] | default([]),
                'problems': host['__stack_problems'] | default([]),
                'notices': host['__stack_notices'] | default([]),
                'critical': host['__stack_open']['critical'] | default([]),
                'unreached': host['__stack_host_facts'] | default({}) is unreachable}}) -%}
        {%- endfor -%}
        {{ reports }}
      failed: "{{ __lineage_verify_failed_hosts }}"
      urls: "{{ __lineage_verify_hosts | map('extract', hostvars, '__stack_proven') | select('defined') | list | length > 0 }}"
  register: __lineage_verify_summary

- name: The summary is shown
  ansible.builtin.debug:
    msg: "{{ __lineage_verify_summary.value.lines }}"
  when: __lineage_verify_summary.value.lines | length > 0

- name: Everything that was checked is in order
  ansible.builtin.fail:
    msg: "{{ __lineage_verify_summary.value.problems | join('\n') }}"
  when: __lineage_verify_summary.value.problems | length > 0
