---
- name: The host is checked
  ansible.builtin.import_role:
    name: lineage.stack._common
    tasks_from: check
  vars:
    _common_restoring: true

- name: The archives are named, and every host that uses their databases is in this play
  lineage.stack.settings:
    role: restore
    inputs:
      in_play: "{{ ansible_play_hosts }}"
  register: __restore_settings

- name: The backup is restored
  block:
    - name: The archives are sound
      ansible.builtin.include_tasks: check.yml
      when: __restore_config.components | length > 0

    - name: The archives come from one installation
      lineage.stack.fail:
        msg: >-
          Nothing was changed. The two archives come from different installations, whose data would be mixed.
          To allow it, add -e stack_allow=other_installation.
      when:
        - __restore_installations | length > 1
        - __restore_config.wanted.values() | rejectattr('other_installation') | length > 0

    - name: The database servers run, with the old secrets
      ansible.builtin.include_tasks: servers.yml
      when: __restore_config.components | length > 0

    - name: The data is the backup's
      ansible.builtin.import_tasks: load.yml
  always:
    - name: No unpacked archive is left
      lineage.stack.ensure:
        files:
          - {path: /var/lib/lineage-stack/restore/airflow, state: absent}
          - {path: /var/lib/lineage-stack/restore/marquez, state: absent}
      when: __restore_config.components | length > 0
