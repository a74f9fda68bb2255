---
# Airflow 2 with Celery and PgBouncer is upgraded, rolled back and restored, and each of those plays is killed once.
scenario:
  test_sequence: [destroy, create, check, converge, verify, destroy]
