---
__tls_settings: "{{ lookup('lineage.stack.settings', 'tls') }}"
