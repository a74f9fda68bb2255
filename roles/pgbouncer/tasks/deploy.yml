---
- name: PgBouncer runs
  lineage.stack.ensure:
    network: "{{ _common_network }}"
    packages: [pgbouncer]
    mask: [pgbouncer.service]
    users:
      - {name: lineage-pgbouncer, home: /nonexistent}
    files:
      - path: /etc/lineage-stack/pgbouncer/pgbouncer.ini
        template: pgbouncer.ini.j2
      - path: /etc/lineage-stack/pgbouncer/users.txt
        content: "{{ lookup('lineage.stack.settings', 'pgbouncer', 'users', values=_airflow_secrets.secrets) }}"
        group: lineage-pgbouncer
        mode: "0640"
        secret: true
      - path: /etc/lineage-stack/pgbouncer/server-ca.pem
        state: "{{ 'file' if __pgbouncer_settings.ca_cert else 'absent' }}"
        content: "{{ __pgbouncer_settings.ca_cert }}"
      - path: /etc/systemd/system/lineage-pgbouncer.service
        template: lineage-pgbouncer.service.j2
    units:
      - name: lineage-pgbouncer.service
        # A reload changes all but where it listens, and ends no connection.
        digest: "{{ __pgbouncer_settings.port }}"
        reload_on: [/etc/lineage-stack/pgbouncer, "{{ __pgbouncer_settings.certificate }}"]
