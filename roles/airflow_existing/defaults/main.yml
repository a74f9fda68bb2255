---
# Generated from the argument specs by python docs/generate_variables.py.
airflow_existing_units: []
airflow_existing_replace_transport: "{{ false }}"
airflow_existing_restart: "{{ true }}"
