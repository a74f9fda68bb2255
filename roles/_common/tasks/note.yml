---
- name: The result is noted for the verdict
  ansible.builtin.set_fact:
    _common_notes: "{{ _common_notes | default([]) + [__common_note] }}"
  vars:
    __common_note:
      proof: "{{ _common_proven is defined }}"
      proven: "{{ _common_proven | default([]) }}"
      problems: "{{ _common_problems | default([]) }}"
      notices: >-
        {{ _common_notices | default([])
           + (['Check mode runs no job, so nothing was proven.'] if ansible_check_mode and _common_proven is defined else []) }}
