---
__openlineage_relays: "{{ lookup('lineage.stack.settings', 'openlineage', 'with_access', gateway=_common_gateway | default({})) }}"
__openlineage_retirement: "{{ lookup('lineage.stack.settings', 'openlineage', 'retirement') }}"
__openlineage_resend: "{{ lookup('lineage.stack.settings', 'openlineage', 'resend') }}"
