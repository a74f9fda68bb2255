---
# Generated from the argument specs by python docs/generate_variables.py.
spark_lineage: {"enabled": true, "delivery": "relay", "overrides": {}, "version": "1.53.0", "repository": "https://repo.maven.apache.org/maven2"}
