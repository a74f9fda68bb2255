---
- name: The schedulers, workers and servers have stopped, once the running tasks had ended
  lineage.stack.paused_units: &stop
    units: "{{ _common_turns[__common_turn] }}"
    state: stopped
    drain_timeout: "{{ _common_drain.drain_timeout }}"
    kill_tasks: "{{ _common_drain.kill_tasks }}"
  vars:
    __common_turn: 0
  when: _common_turns[0] | length > 0
  register: __common_first_turn

- name: Airflow's webservers have stopped
  lineage.stack.paused_units: *stop
  vars:
    __common_turn: 1
  when: _common_turns[1] | length > 0
  register: __common_second_turn
