---
- name: The databases are replaced while nothing uses them
  block:
    - name: Their services are stopped
      ansible.builtin.import_role:
        name: lineage.stack.rollback
        tasks_from: stop
      vars:
        __rollback_turns: "{{ __restore_config.turns }}"
        __rollback_drain: "{{ __restore_config.drain }}"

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
        name: lineage.stack.rollback
        tasks_from: resume

    - name: The restore has failed
      ansible.builtin.fail:
        msg: The database in the error above is as it was. Put that right, and run restore.yml again.

- name: The paused DAGs and the archives of the replaced data are named
  ansible.builtin.debug:
    msg:
      paused until you unpause them: "{{ __restore_loaded.results | map(attribute='paused') | flatten }}"
      what was replaced is in: "{{ __restore_loaded.results | map(attribute='safety_backup') | select }}"
  when: __restore_config.components | length > 0

- name: Other inventories' hosts are not forgotten
  ansible.builtin.import_tasks: replay_notice.yml
  vars:
    __restore_since: "{{ __restore_loaded.results | default([]) | map(attribute='since') | select | first | default(none) }}"
