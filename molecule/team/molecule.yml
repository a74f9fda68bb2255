---
# A team's repository in Astronomer's layout, with its providers and dbt, and a Trino on a second host.
scenario:
  test_sequence: [destroy, create, prepare, converge, verify, destroy]
