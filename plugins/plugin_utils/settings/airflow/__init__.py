"""Airflow's settings, one subject in each module."""
