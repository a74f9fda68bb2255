---
__uninstall_settings: "{{ __uninstall_derived.value }}"
