---
# Generated from the argument specs by python docs/generate_variables.py.
trino_lineage: {"enabled": true, "delivery": "relay", "query_types": ["ALTER_TABLE_EXECUTE", "DATA_DEFINITION", "DELETE", "INSERT", "MERGE", "UPDATE"], "include_select": false, "join_catalogs": true, "overrides": {}, "restart": false, "restart_timeout": 300, "unit": "trino.service", "client": {"user": "lineage-verify"}}
