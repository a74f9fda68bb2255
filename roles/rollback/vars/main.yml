---
__rollback_config: "{{ __rollback_settings.value }}"
__rollback_surveys: "{{ __rollback_config.hosts | map('extract', hostvars, '__rollback_survey') | select('defined') }}"
# An unfinished upgrade keeps its name, so that what it saved is not saved again over changed files.
__rollback_attempt: >-
  {{ (__rollback_surveys | selectattr('unfinished', 'defined') | map(attribute='unfinished') | select | list
      + __rollback_surveys | selectattr('next', 'defined') | map(attribute='next') | list) | first }}
__rollback_earlier: "{{ __rollback_dump.version or 'the version from before the adoption' }}"
