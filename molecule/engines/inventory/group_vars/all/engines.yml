---
airflow_packages: [apache-airflow-providers-apache-spark==6.3.4]
airflow_dags: {path: ../dags}
airflow_connections:
  - {id: spark_local, type: spark, host: "local[1]"}
