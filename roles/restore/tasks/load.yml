---
- name: The databases are replaced while nothing uses them
  block:
    - name: The services on the databases are stopped
      ansible.builtin.import_role:
        name: lineage.stack._common
        tasks_from: stop
      vars:
        _common_turns: "{{ __restore_config.turns }}"
        _common_drain: "{{ __restore_config.drain }}"

    - name: The database is archived, and then it and the secrets are the backup's
      lineage.stack.restore:
        job: "{{ __restore_config.jobs[item] }}"
        wanted: "{{ __restore_config.wanted[item] }}"
        state: loaded
      loop: "{{ __restore_config.components }}"
      loop_control:
        break_when: __restore_loaded is failed
      register: __restore_loaded
  rescue:
    - name: The services go on
      ansible.builtin.import_role:
        name: lineage.stack._common
        tasks_from: resume

    - name: The restore has failed
      lineage.stack.fail:
        msg: The database in the error above is as it was. Put that right, and run restore.yml again.

- name: The paused DAGs and the archives of the replaced data are named
  lineage.stack.show:
    lines:
      - "Paused until you unpause them: {{ __restore_loaded.results | map(attribute='paused') | flatten | join(', ') or 'none' }}"
      - >-
        What was replaced on {{ inventory_hostname }} is in:
        {{ __restore_loaded.results | map(attribute='safety_backup') | select | join(', ') or 'no archive, as there was nothing' }}
  when: __restore_config.components | length > 0

- name: The verdict reminds of other inventories' hosts
  ansible.builtin.import_tasks: replay_notice.yml
  vars:
    _restore_since: "{{ __restore_loaded.results | default([]) | map(attribute='since') | select | first | default(none) }}"
