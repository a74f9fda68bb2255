---
# One host with everything, and a user's own DAGs, plugins, modules and settings.
scenario:
  test_sequence: [destroy, create, check, converge, verify, destroy]
