---
- name: Every host that uses the database is in this play
  lineage.stack.settings:
    role: rollback
    view: upgrade
    inputs:
      component: "{{ __rollback_upgraded }}"
      in_play: "{{ ansible_play_hosts }}"
  register: __rollback_settings

- name: The host of the secrets is prepared
  ansible.builtin.import_tasks: prepare.yml

- name: The database can be dumped
  lineage.stack.rollback_dump:
    job: "{{ __rollback_config.job }}"
    state: possible
  delegate_to: "{{ __rollback_config.keeper }}"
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
      ansible.builtin.import_tasks: stop.yml
      vars:
        __rollback_turns: "{{ __rollback_config.turns }}"
        __rollback_drain: "{{ __rollback_config.drain }}"

    - name: The database is dumped
      lineage.stack.rollback_dump:
        job: "{{ __rollback_config.job }}"
        state: saved
        attempt: "{{ __rollback_attempt }}"
      delegate_to: "{{ __rollback_config.keeper }}"
      run_once: true  # noqa: run-once[task]
      when: not (ansible_check_mode and __rollback_packages is changed)
  rescue:
    - name: The old release goes on
      ansible.builtin.import_tasks: resume.yml

    - name: There is no upgrade without a way back
      ansible.builtin.fail:
        msg: The way back could not be saved, as the error above says. Nothing was upgraded.

- name: The configuration, the units and the links are saved
  lineage.stack.rollback_files:
    component: "{{ __rollback_config.component }}"
    state: saved
    attempt: "{{ __rollback_attempt }}"
