"""How much of real projects' SQL the tracer gets right, beside the parser of Airflow's provider."""
