---
# Marquez on a host of its own: its size, and the way to the fork and back.
scenario:
  test_sequence: [destroy, create, converge, verify, destroy]
