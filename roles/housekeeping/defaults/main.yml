---
# Generated from the argument specs by python docs/generate_variables.py.
housekeeping_log_days: 30
housekeeping_keep_releases: 3
housekeeping_schedule: "03:30"
housekeeping_close_runs: "{{ true }}"
