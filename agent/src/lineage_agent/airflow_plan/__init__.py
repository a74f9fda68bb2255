"""Predicts the lineage of DAGs without running a task. This package runs on the Python of Airflow's release."""
