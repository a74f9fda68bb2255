---
# Airflow 2 with Celery and PgBouncer is upgraded, rolled back and restored, and each of those plays is killed once.
# All the while, its hosts follow a branch.
scenario:
  test_sequence: [destroy, create, prepare, check, converge, verify, destroy]
