---
# Generated from the argument specs by python docs/generate_variables.py.
lineage_verify_enabled: "{{ true }}"
lineage_verify_timeout: 300
lineage_verify_event_timeout: 30
lineage_verify_dags: []
lineage_verify_survey_timeout: 60
lineage_audit_hours: 24
lineage_verify_not_twins: []
