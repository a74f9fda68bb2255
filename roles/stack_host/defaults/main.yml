---
# Generated from the argument specs by python docs/generate_variables.py.
stack_allow: []
stack_no_proxy: []
stack_check_resources: "{{ true }}"
