---
__restore_config: "{{ __restore_settings.value }}"
# The local database servers that do not run: on a new host, or after uninstall.yml.
__restore_absent: >-
  {{ __restore_checked.results | rejectattr('server_runs') | map(attribute='item') | intersect(__restore_config.local) }}
__restore_installations: >-
  {{ ansible_play_hosts | map('extract', hostvars, ['__restore_checked', 'results']) | select('defined') | flatten
     | map(attribute='installation') | select | unique }}
