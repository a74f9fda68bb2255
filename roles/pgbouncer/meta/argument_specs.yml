---
argument_specs:
  main:
    short_description: Run PgBouncer in front of Airflow's database
    options:
      pgbouncer_enabled:
        type: bool
        description: Unset, it is on when Airflow's processes could open more connections than the database allows.
      pgbouncer_port:
        type: int
        default: 6432
        description: Its port, on the secrets host.
      pgbouncer_pool_size:
        type: int
        description: The most connections that it opens to the database. Unset, 100, or fewer for a small server.
