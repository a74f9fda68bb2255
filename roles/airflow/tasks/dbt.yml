---
# The code release links to it, so the two go live and roll back together.
- name: The environment of dbt is built beside the live one
  lineage.stack.ensure:
    network: "{{ _common_network }}"
    packages: "{{ __airflow_system_packages }}"
    environment:
      root: /opt/airflow/dbt
      name: dbt
      lock: "{{ __airflow_locks.dbt }}"
      logins: "{{ __airflow_asked.logins }}"
      imports: [dbt.cli.main, openlineage.dbt]
      after_packages: true
  register: __airflow_dbt
