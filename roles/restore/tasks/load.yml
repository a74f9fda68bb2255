---
- name: The databases are replaced while nothing uses them
  block:
    - name: Their services are stopped
      ansible.builtin.import_role:
        name: lineage.stack.rollback
        tasks_from: stop
      vars:
        __rollback_turns: "{{ __restore_config.turns }}"

    - name: The database and the secrets are the backup's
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

- name: The DAGs that were active in the backup are named
  ansible.builtin.debug:
    msg:
      paused until you unpause them: "{{ __restore_loaded.results | default([]) | map(attribute='paused') | flatten }}"
  when: __restore_loaded.results | default([]) | map(attribute='paused') | flatten | length > 0
