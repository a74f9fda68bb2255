---
__backup_config: "{{ __backup_settings.value }}"
