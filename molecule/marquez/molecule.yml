---
# Marquez on a host of its own: its size, the way to the fork and back, and a restore by the roles.
scenario:
  test_sequence: [destroy, create, converge, verify, destroy]
