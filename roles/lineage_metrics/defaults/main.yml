---
# Generated from the argument specs by python docs/generate_variables.py.
lineage_metrics_enabled: "{{ false }}"
lineage_metrics_port: 9443
lineage_metrics_statsd_port: 9125
lineage_metrics_prometheus: {"group": "prometheus"}
