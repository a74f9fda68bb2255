"""Says what a change of the DAGs would do to the graph. `airflow_plan` predicts their lineage."""
