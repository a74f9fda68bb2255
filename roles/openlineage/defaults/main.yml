---
# Generated from the argument specs by python docs/generate_variables.py.
openlineage_connections: {}
openlineage_aliases: []
openlineage_keep_days: 14
openlineage_relay_port: 5010
