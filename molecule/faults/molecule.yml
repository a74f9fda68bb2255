---
# Airflow on one host, Marquez behind its gateway on another, and a second backend. The tests break each hop.
scenario:
  test_sequence: [destroy, create, prepare, converge, verify, destroy]
