---
- name: The host says what it holds
  lineage.stack.host_memory:
  register: __stack_host_memory

- name: An unset version means the installed one
  lineage.stack.settings:
    role: stack_state
    view: recalled
    inputs:
      memories: >-
        {{ dict(ansible_play_hosts | zip(ansible_play_hosts | map('extract', hostvars, ['__stack_host_memory', 'memory']))) }}
  run_once: true  # noqa: run-once[task]
  register: __stack_installation
