---
- name: The host says what it holds
  lineage.stack.host_memory:
  register: _common_host

- name: The hosts belong to this installation, and their versions are known
  lineage.stack.installation:
    guard: false
  run_once: true  # noqa: run-once[task]
  register: _common_installation
