---
- name: The installed versions are known
  ansible.builtin.import_role:
    name: lineage.stack._common
    tasks_from: recall

- name: The uninstall's settings are known
  lineage.stack.settings:
    role: uninstall
  register: __uninstall_derived

- name: The host belongs to no other environment, and nothing else depends on what would go
  lineage.stack.uninstall:
    environment: "{{ __uninstall_settings.environment }}"
    backup_folder: "{{ __uninstall_settings.backup_folder }}"
    airflow: "{{ __uninstall_settings.airflow }}"
    engines: "{{ __uninstall_settings.engines }}"
    grouped: "{{ __uninstall_settings.grouped }}"
    state: checked
  register: __uninstall_host

- name: The host has the backup programs
  ansible.builtin.import_role:
    name: lineage.stack.lineage_agent
    tasks_from: backup_programs
  when: __uninstall_host.ours and __uninstall_host.agent and __uninstall_settings.archived | length > 0

- name: No data goes without an archive
  lineage.stack.backup_before_uninstall:
    job: "{{ __uninstall_settings.jobs[item] }}"
    at_stake: "{{ __uninstall_settings.at_stake[item] }}"
    state: possible
  loop: "{{ __uninstall_settings.archived if __uninstall_host.ours and 'databases' in __uninstall_settings.remove else [] }}"

# The host's own record decides, since the host may have left the group airflow_existing.
- name: An Airflow that was already there is as it was
  lineage.stack.airflow_existing:
    state: absent
    restart: "{{ __uninstall_settings.restart }}"
    drain_timeout: "{{ __uninstall_settings.drain.drain_timeout }}"
    kill_tasks: "{{ __uninstall_settings.drain.kill_tasks }}"
  when: __uninstall_host.ours
  throttle: 1
  register: __uninstall_existing

- name: The existing Airflow no longer loads the agent's files
  lineage.stack.fail:
    msg: >-
      The agent and the relays stay, because {{ __uninstall_existing.restart_pending | join(', ') }} would go on using them.
      Restart that, and run uninstall.yml again.
  when: __uninstall_existing.restart_pending | default([]) | length > 0 and not ansible_check_mode

- name: Spark and Trino are as they were
  ansible.builtin.include_role:
    name: lineage.stack.{{ __uninstall_engine }}
    tasks_from: remove
  loop: "{{ __uninstall_settings.engines if __uninstall_host.ours else [] }}"
  loop_control:
    loop_var: __uninstall_engine

- name: Airflow has ended its tasks, and the data is archived
  block:
    - name: Airflow has ended its tasks
      ansible.builtin.import_role:
        name: lineage.stack._common
        tasks_from: stop
      vars:
        _common_turns: "{{ __uninstall_settings.turns if __uninstall_host.ours else [[], []] }}"
        _common_drain: "{{ __uninstall_settings.drain }}"

    - name: The database and its secrets are in an archive that no uninstall deletes
      lineage.stack.backup_before_uninstall:
        job: "{{ __uninstall_settings.jobs[item] }}"
        at_stake: "{{ __uninstall_settings.at_stake[item] }}"
        state: saved
      loop: "{{ __uninstall_settings.archived if __uninstall_host.ours else [] }}"
      register: __uninstall_archives
  rescue:
    - name: Airflow goes on
      ansible.builtin.import_role:
        name: lineage.stack._common
        tasks_from: resume

    - name: The uninstall has failed
      lineage.stack.fail:
        msg: No unit and no data was removed, as the error above says.

- name: The units and the software are gone
  lineage.stack.uninstall:
    environment: "{{ __uninstall_settings.environment }}"
    remove: "{{ __uninstall_settings.remove }}"
    airflow: "{{ __uninstall_settings.airflow }}"
    databases: "{{ __uninstall_settings.databases }}"
    copies_folder: "{{ __uninstall_settings.copies_folder }}"
    marquez_data: "{{ __uninstall_settings.marquez_data }}"
    backup_folder: "{{ __uninstall_settings.backup_folder }}"
    engines: "{{ __uninstall_settings.engines }}"
    state: absent

- name: The archives that stay are named
  lineage.stack.show:
    lines: "{{ __uninstall_archives.results | map(attribute='path') | select }}"
  when: __uninstall_archives.results | default([]) | map(attribute='path') | select | length > 0
