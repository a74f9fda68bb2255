"""The commands dbt and dbt-ol. This package runs on the Python of dbt's environment."""
