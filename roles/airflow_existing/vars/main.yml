---
__airflow_existing_config: "{{ lookup('lineage.stack.settings', 'airflow_existing') }}"
__airflow_existing_plan: "{{ lookup('lineage.stack.settings', 'airflow_existing', 'request', gateway=_common_gateway | default({})) }}"
