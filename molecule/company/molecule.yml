---
# Debian 13: company login by a real Keycloak, in a real browser, and mail through a real OpenSMTPD.
scenario:
  test_sequence: [destroy, create, prepare, check, converge, verify, destroy]
