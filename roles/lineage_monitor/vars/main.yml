---
__lineage_monitor_settings: "{{ lookup('lineage.stack.settings', 'lineage_monitor') }}"
__lineage_monitor_marquez: "{{ lookup('lineage.stack.settings', 'lineage_monitor', 'marquez_files', gateway=_common_gateway | default({})) }}"
__lineage_monitor_software: "{{ lookup('lineage.stack.settings', 'lineage_monitor', 'software') }}"
# A list of none or one, for "each".
__lineage_monitor_report: "{{ [__lineage_monitor_settings.report] | select | map(attribute='server') | list }}"
__lineage_monitor_duckdb:
  root: /opt/lineage-agent/duckdb
  name: env
  lock: "{{ lookup('ansible.builtin.file', 'locks/duckdb.txt') }}"
  imports: [duckdb]
  switch: [/opt/lineage-agent/duckdb/current]
