---
# Generated from the argument specs by python docs/generate_variables.py.
lineage_report_path: "lineage-report.html"
lineage_report_days: 7
lineage_report_stale_hours: 48
