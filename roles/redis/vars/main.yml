---
__redis_settings: "{{ lookup('lineage.stack.settings', 'redis') }}"
__redis_password: "{{ _redis_managed_password | default(__redis_settings.password) }}"
