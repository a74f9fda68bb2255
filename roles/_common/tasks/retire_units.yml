---
- name: The units of roles that the host has left are gone
  lineage.stack.ensure:
    # Airflow uses PgBouncer until it has restarted.
    exclusive: "{{ _common_host.retired_units | difference(['lineage-pgbouncer.service']) }}"
    drain_timeout: "{{ __common_settings.drain.drain_timeout }}"
    kill_tasks: "{{ __common_settings.drain.kill_tasks }}"
