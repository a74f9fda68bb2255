---
# "make demo" adds the host's address and login from .sandbox/demo/hosts.yml.
airflow:
  hosts:
    demo:
marquez:
  hosts:
    demo:
