"""Compares what ran in Airflow with what the backend holds."""
