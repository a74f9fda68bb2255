---
# Generated from the argument specs by python docs/generate_variables.py.
restore_on_host: "{{ false }}"
restore_confirm: "{{ false }}"
restore_pause_dags: "{{ true }}"
restore_resend_events: "{{ true }}"
