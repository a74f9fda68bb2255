---
# Debian 13, over IPv6: two schedulers with a webserver each, two Celery workers, PgBouncer, and Marquez apart.
# The host office is not the stack's. It has the DAGs in git, and a Prometheus.
scenario:
  test_sequence: [destroy, create, prepare, converge, verify, destroy]
