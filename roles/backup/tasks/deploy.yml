---
- name: The backup timer runs, unless it is switched off
  lineage.stack.ensure:
    network: "{{ _common_network }}"
    packages: "{{ __backup_config.packages }}"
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
    units: "{{ [{'name': 'lineage-backup.timer'}] if __backup_config.enabled else [] }}"
    exclusive: [lineage-backup.timer]
