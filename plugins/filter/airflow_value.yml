---
DOCUMENTATION:
  name: airflow_value
  short_description: "Internal: quote text for airflow.cfg"
  version_added: 0.1.0
  description: Doubles C(%) and indents further lines. Airflow still expands C($NAME), and strips the spaces around a value.
