---
argument_specs:
  main:
    short_description: Run PostgreSQL from the system's packages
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
        type: list
        elements: dict
        default: []
        description: Databases with their owners. C(site.yml) sets this to Airflow's.
        options:
          name: {type: str, required: true, description: Name of the database.}
          user: {type: str, required: true, description: Login that owns it.}
          password: {type: str, required: true, no_log: true, description: Password of that login.}
