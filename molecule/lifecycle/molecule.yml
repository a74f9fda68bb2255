---
# One host through its life: Airflow 2, upgrades that are killed, rollbacks, a backup, and a restore onto a new host.
scenario:
  test_sequence: [destroy, create, converge, verify, destroy]
