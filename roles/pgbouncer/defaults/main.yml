---
# Generated from the argument specs by python docs/generate_variables.py.
pgbouncer_port: 6432
