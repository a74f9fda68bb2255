---
# Generated from the argument specs by python docs/generate_variables.py.
gateway_airflow_port: 8443
gateway_marquez_port: 5443
gateway_report_port: 8444
gateway_token_generation: 1
gateway_groups: {"readers": [], "editors": [], "admins": []}
