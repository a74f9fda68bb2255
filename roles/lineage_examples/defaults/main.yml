---
# Generated from the argument specs by python docs/generate_variables.py.
lineage_examples_enabled: "{{ false }}"
lineage_examples_database: {"name": "shop", "user": "shop"}
lineage_examples_run: "{{ false }}"
lineage_examples_scheduled: "{{ true }}"
lineage_examples_timeout: 600
