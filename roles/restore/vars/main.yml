---
__restore_config: "{{ __restore_settings.value }}"
# The local database servers that do not run: on a new host, or after uninstall.yml.
__restore_absent: >-
  {{ __restore_checked.results | rejectattr('server_runs') | map(attribute='item') | intersect(__restore_config.local) }}
