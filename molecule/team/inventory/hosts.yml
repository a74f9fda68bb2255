---
airflow:
  hosts:
    solo:
marquez:
  hosts:
    solo:
