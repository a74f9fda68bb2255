---
# Debian 13: two schedulers with a webserver each, two Celery workers, Marquez apart, and DAGs from git.
scenario:
  test_sequence: [destroy, create, prepare, converge, verify, destroy]
