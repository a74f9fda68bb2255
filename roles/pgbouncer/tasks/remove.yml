---
- name: PgBouncer is gone, now that Airflow has left it
  lineage.stack.ensure:
    files:
      - {path: /etc/lineage-stack/pgbouncer, state: absent}
    exclusive: [lineage-pgbouncer.service]
