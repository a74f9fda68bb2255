---
- name: The inventory loses nothing that the hosts hold
  lineage.stack.installation:
    restoring: "{{ _common_restoring | default(false) }}"
  run_once: true  # noqa: run-once[task]
  register: _common_installation
