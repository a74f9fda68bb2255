---
argument_specs:
  main:
    short_description: Run Redis as Celery's broker
    description: >-
      The role C(airflow) passes it Airflow's generated password in C(_redis_managed_password).
    options:
      redis_port:
        type: int
        default: 6379
        description: Port of the server.
      redis_password:
        type: str
        no_log: true
        description: Password of the server. C(lineage.stack.site) generates one.
