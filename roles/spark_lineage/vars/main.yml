---
__spark_lineage_settings: "{{ lookup('lineage.stack.settings', 'spark_lineage') }}"
__spark_lineage_access: "{{ lookup('lineage.stack.settings', 'spark_lineage', 'with_access', gateway=_common_gateway | default({})) }}"
