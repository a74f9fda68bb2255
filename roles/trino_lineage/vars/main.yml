---
__trino_lineage_settings: "{{ lookup('lineage.stack.settings', 'trino_lineage') }}"
__trino_lineage_access: "{{ lookup('lineage.stack.settings', 'trino_lineage', 'with_access', gateway=_common_gateway | default({})) }}"
