---
__lineage_metrics_settings: "{{ lookup('lineage.stack.settings', 'lineage_metrics') }}"
__lineage_metrics_scraper: "{{ lookup('lineage.stack.settings', 'lineage_metrics', 'prometheus') }}"
__lineage_metrics_hosts: "{{ lookup('lineage.stack.settings', 'lineage_metrics', 'hosts') }}"
__lineage_metrics_password: "{{ __lineage_metrics_secrets.secrets.metrics_password }}"
__lineage_metrics_all: "{{ __lineage_metrics_hosts | map('extract', hostvars, '__lineage_metrics_own') }}"
