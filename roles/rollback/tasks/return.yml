---
- name: The secrets host is prepared
  ansible.builtin.import_tasks: prepare.yml

- name: The database goes back while nothing uses it
  block:
    - name: The new release is stopped
      ansible.builtin.import_role:
        name: lineage.stack._common
        tasks_from: stop
      vars:
        _common_turns: "{{ __rollback_config.turns }}"
        _common_drain: "{{ __rollback_config.drain }}"

    - name: The database is backed up, and replaced by the dump
      lineage.stack.rollback_dump:
        job: "{{ __rollback_config.job }}"
        state: loaded
        pause: "{{ __rollback_config.pause }}"
        resend: "{{ __rollback_config.resend }}"
      delegate_to: "{{ __rollback_config.secrets_host }}"
      run_once: true  # noqa: run-once[task]
      register: __rollback_loaded
  rescue:
    - name: The new release goes on
      ansible.builtin.import_role:
        name: lineage.stack._common
        tasks_from: resume

    - name: The rollback has failed
      lineage.stack.fail:
        msg: Nothing was rolled back, as the error above says.

- name: The configuration, the units and the links are those from before
  lineage.stack.rollback_files:
    component: "{{ __rollback_config.component }}"
    state: restored
    attempt: "{{ __rollback_dump.attempt }}"
  register: __rollback_files

- name: The old release runs
  lineage.stack.paused_units:
    units: "{{ __rollback_config.turns | flatten }}"
    state: started
  when: __rollback_files.startable

# Up to here, a second rollback finishes a killed one.
- name: The dump is used up
  lineage.stack.rollback_dump:
    job: "{{ __rollback_config.job }}"
    state: absent
  delegate_to: "{{ __rollback_config.secrets_host }}"
  run_once: true  # noqa: run-once[task]

- name: The saved files are used up
  lineage.stack.rollback_files:
    component: "{{ __rollback_config.component }}"
    state: absent

- name: The next step is named
  lineage.stack.show:
    lines:
      - >-
        Set {{ __rollback_config.variable }} back to {{ __rollback_earlier }} in the inventory. Until then,
        site.yml refuses to upgrade again.
        {{ '' if __rollback_files.startable else inventory_hostname ~ ' had no earlier release, and stays stopped.' }}
      - What was discarded is in {{ __rollback_loaded.safety_backup }} on {{ __rollback_config.secrets_host }}.
      - "Paused until you unpause them: {{ __rollback_loaded.paused | join(', ') or 'none' }}"

- name: The verdict reminds of other inventories' hosts
  ansible.builtin.import_role:
    name: lineage.stack.restore
    tasks_from: replay_notice
  vars:
    _restore_since: "{{ __rollback_loaded.since if inventory_hostname == __rollback_config.secrets_host else none }}"
