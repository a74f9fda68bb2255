---
- name: The first scheduler and Marquez's host say what they hold, though the play leaves them out
  lineage.stack.host_memory:
  delegate_to: "{{ item }}"
  loop: "{{ __common_settings.absent }}"
  ignore_unreachable: true
  any_errors_fatal: false  # it would override ignore_unreachable, and so would run_once
  register: _common_absent
