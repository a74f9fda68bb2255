---
# Generated from the argument specs by python docs/generate_variables.py.
lineage_ask_format: "tree"
