---
- name: Nothing new starts, and running tasks have ended
  lineage.stack.paused_units:
    units: "{{ __rollback_turns[0] }}"
    state: stopped
    drain_timeout: "{{ __rollback_drain.drain_timeout }}"
    kill_tasks: "{{ __rollback_drain.kill_tasks }}"
  when: __rollback_turns[0] | length > 0
  register: __rollback_first_turn

- name: The webservers are stopped
  lineage.stack.paused_units:
    units: "{{ __rollback_turns[1] }}"
    state: stopped
    drain_timeout: "{{ __rollback_drain.drain_timeout }}"
    kill_tasks: "{{ __rollback_drain.kill_tasks }}"
  when: __rollback_turns[1] | length > 0
  register: __rollback_second_turn
