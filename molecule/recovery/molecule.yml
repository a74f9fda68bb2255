---
# Two hosts that the last release deployed take this one. Then each is destroyed, and restored from the other's copy.
scenario:
  test_sequence: [destroy, create, verify, destroy]
