"""What DAGs and Airflow's OpenLineage provider import. It needs no package that Airflow lacks."""
