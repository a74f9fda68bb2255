---
- name: Every host that uses the database is in this play
  lineage.stack.settings:
    role: rollback
    view: upgrade
    inputs:
      component: "{{ _rollback_component }}"
      in_play: "{{ ansible_play_hosts }}"
  register: __rollback_settings

- name: The secrets host is prepared
  ansible.builtin.import_tasks: prepare.yml

- name: The database can be dumped
  lineage.stack.rollback_dump:
    job: "{{ __rollback_config.job }}"
    state: possible
  delegate_to: "{{ __rollback_config.secrets_host }}"
  run_once: true  # noqa: run-once[task]
  when: not (ansible_check_mode and __rollback_packages is changed)

- name: An unfinished upgrade is recognised
  lineage.stack.rollback_files:
    component: "{{ __rollback_config.component }}"
    state: surveyed
  register: __rollback_survey

- name: The dump is made while nothing writes
  block:
    - name: The old release is stopped
      ansible.builtin.import_role:
        name: lineage.stack._common
        tasks_from: stop
      vars:
        _common_turns: "{{ __rollback_config.turns }}"
        _common_drain: "{{ __rollback_config.drain }}"

    - name: The database is dumped
      lineage.stack.rollback_dump:
        job: "{{ __rollback_config.job }}"
        state: saved
        attempt: "{{ __rollback_attempt }}"
      delegate_to: "{{ __rollback_config.secrets_host }}"
      run_once: true  # noqa: run-once[task]
      when: not (ansible_check_mode and __rollback_packages is changed)
  rescue:
    - name: The old release goes on
      ansible.builtin.import_role:
        name: lineage.stack._common
        tasks_from: resume

    - name: There is no upgrade without a rollback point
      lineage.stack.fail:
        msg: The rollback point could not be saved, as the error above says. Nothing was upgraded.

- name: The configuration, the units and the links are saved
  lineage.stack.rollback_files:
    component: "{{ __rollback_config.component }}"
    state: saved
    attempt: "{{ __rollback_attempt }}"
