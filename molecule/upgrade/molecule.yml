---
# A user's own play of roles deploys Airflow 2 on one host. The playbooks then upgrade, roll back and restore it.
scenario:
  test_sequence: [destroy, create, verify, destroy]
