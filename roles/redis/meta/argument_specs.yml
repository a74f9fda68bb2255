---
argument_specs:
  main:
    short_description: Run Redis as Celery's broker
    options:
      redis_port:
        type: int
        default: 6379
        description: Port of the server.
      redis_password:
        type: str
        no_log: true
        description: Password of the server. C(site.yml) generates one.
