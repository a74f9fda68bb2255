---
# Generated from the argument specs by python docs/generate_variables.py.
rollback_component: "airflow"
rollback_confirm: "{{ false }}"
rollback_pause_dags: "{{ true }}"
