---
- name: The host is prepared
  ansible.builtin.include_role:
    name: lineage.stack.lineage_agent
  when: __lineage_agent_done is not defined

- name: The host can back up
  ansible.builtin.import_tasks: prepare.yml

- name: The timer has its files
  lineage.stack.files:
    files:
      - path: /etc/lineage-stack
        state: directory
        keep: true
      - path: /etc/lineage-stack/backup.json
        content: "{{ __backup_config.jobs | to_nice_json }}\n"
        mode: "0600"
        secret: true
      # Once the stack runs again, an uninstall's archive no longer has all of its data.
      - {path: /var/lib/lineage-stack/uninstalled-airflow.json, state: absent}
      - {path: /var/lib/lineage-stack/uninstalled-marquez.json, state: absent}
      - path: /etc/systemd/system/lineage-backup.service
        template: lineage-backup.service.j2
      - path: /etc/systemd/system/lineage-backup.timer
        if: "{{ __backup_config.enabled }}"
        template: lineage-backup.timer.j2
  when: __backup_config.components | length > 0
  register: __backup_files

- name: The timer runs, unless it is switched off
  lineage.stack.services:
    units: "{{ [{'name': 'lineage-backup.timer'}] if __backup_config.enabled else [] }}"
    exclusive: [lineage-backup.timer]
    pending: "{{ __backup_files.paths }}"
  when: __backup_config.components | length > 0

- name: The hosts hold each other's copies
  ansible.builtin.import_tasks: peer.yml
