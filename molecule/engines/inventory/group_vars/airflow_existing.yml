---
airflow_existing_virtualenv: /srv/airflow/venv
airflow_existing_home: /srv/airflow/home
airflow_existing_units: [airflow-scheduler]
airflow_lineage: {namespace: engines}
