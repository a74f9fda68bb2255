"""Ends the runs that Airflow's listener left open, or ended wrongly. It runs in Airflow's Python, on each host."""
