---
airflow:
  hosts:
    flow:
marquez:
  hosts:
    graph:
