---
__airflow_existing_config: "{{ __airflow_existing_settings.value }}"
__airflow_existing_plan: "{{ __airflow_existing_request.value }}"
