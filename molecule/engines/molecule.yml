---
# Software that someone else installed: Spark beside our Airflow, and an Airflow from pip on a second host.
scenario:
  test_sequence: [destroy, create, prepare, converge, verify, destroy]
