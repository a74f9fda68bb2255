---
sandbox_release: 13
sandbox_bare: [solo, query]

airflow_version: "{{ lookup('ansible.builtin.env', 'TEST_AIRFLOW_VERSION', default='3.3.2') }}"
airflow_dags: {path: ../repository}
airflow_dbt: {packages: [dbt-postgres]}
airflow_config:
  core: {parallelism: 3, dags_are_paused_at_creation: false}
  cosmos: {enable_telemetry: false}
airflow_lineage: {namespace: team}
airflow_variables: {team: shop}
airflow_connections:
  - {id: shop, type: postgres, host: 127.0.0.1, port: 5432, schema: shop, login: shop, password: MADEUP-shop}
postgresql_databases:
  - {name: shop, user: shop, password: MADEUP-shop}
lineage_examples_enabled: true
lineage_examples_run: true
lineage_examples_scheduled: false
lineage_examples_database: {name: examples, user: examples}
