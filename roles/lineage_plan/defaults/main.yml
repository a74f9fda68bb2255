---
# Generated from the argument specs by python docs/generate_variables.py.
lineage_plan: "show"
lineage_plan_accept: []
