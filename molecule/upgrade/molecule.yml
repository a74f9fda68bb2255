---
# A user's own play of roles deploys Airflow 2 on one host. The playbooks then upgrade, roll back and restore it.
# In the extended tests it is uninstalled, and restored onto a new host.
scenario:
  test_sequence: [destroy, create, verify, destroy]
