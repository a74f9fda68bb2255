---
- name: Airflow does not move to a PgBouncer that it cannot use
  block:
    - name: Airflow's login works through PgBouncer
      lineage.stack.airflow_database:
        state: reached
        release: "{{ __airflow_release }}"
        database: "{{ __airflow_run.pooled }}"
  rescue:
    - name: PgBouncer cannot be used
      lineage.stack.fail:
        msg: >-
          Airflow was left as it runs, since it cannot log in through PgBouncer. That needs a play without --limit,
          and port {{ __airflow_run.pooled.metadata.port }} of {{ __airflow_keys.host }} open to every Airflow host.
          Read there: journalctl -u lineage-pgbouncer. To do without it, set pgbouncer_enabled: false.
