---
# DAGs whose lineage is easy to get wrong. The tests read what Marquez shows of them.
scenario:
  test_sequence: [destroy, create, converge, verify, destroy]
