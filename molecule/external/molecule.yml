---
# The company's own PostgreSQL has the database of an Airflow 2.9 from pip, and that of two Marquez hosts.
# The host staging belongs to a second inventory, and reaches Marquez through HAProxy.
scenario:
  test_sequence: [destroy, create, prepare, verify, destroy]
