---
argument_specs:
  main:
    short_description: Run PostgreSQL from the system's packages
    description: >-
      The role C(airflow) passes it Airflow's own databases in C(_postgresql_managed_databases).
    options:
      postgresql_port:
        type: int
        default: 5432
        description: Port of the server.
      postgresql_config:
        type: dict
        default: {}
        description: Any postgresql.conf setting. A change restarts the server.
      postgresql_databases:
        type: raw
        default: []
        description: >-
          A list of databases, each with C(name), C(user), the login that owns it, and C(password). C(lineage.stack.site) creates
          them beside Airflow's, and leaves an entry with other keys to the role that it is meant for.
