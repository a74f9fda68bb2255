---
__gateway_settings: "{{ lookup('lineage.stack.settings', 'gateway') }}"
__gateway_access: "{{ lookup('lineage.stack.settings', 'gateway', 'access', values=__gateway_secrets.secrets | default({})) }}"
