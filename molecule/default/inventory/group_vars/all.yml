---
# A first deployment installs everything itself.
sandbox_bare: [solo]

# Every secret here holds "s3cr3t", which the tests look for where it must not be.
awkward: !unsafe "s3cr3t %(x)s $HOME ${X} @/#'\"\\ é {{ 1 }}"

airflow_dags: {path: ../code/dags}
airflow_plugins: {path: ../code/plugins}
airflow_modules: {path: ../code/modules}
airflow_local_settings: {path: ../code/settings}
airflow_system_packages: [jq]
airflow_writable_paths: [/srv/dag data 100%]
airflow_unit_overrides:
  scheduler: {TasksMax: 2000}
airflow_config:
  core: {parallelism: 3}
  api: {instance_name: 100% $NOT_SET ; é}
  company: {api_token: s3cr3t-option}
airflow_env:
  AWKWARD: "{{ awkward }}\nsecond line"
airflow_lineage:
  namespace: molecule
  file: /srv/lineage/emitted.jsonl
  extractors: [company.lineage.StampExtractor]
  custom_run_facets: [company.lineage.team_facet]
  disabled_operators: [company.operators.Quiet]

airflow_admin: {password: "{{ awkward }}"}
airflow_database: {password: "{{ awkward }}"}
marquez_database: {password: "{{ awkward }}"}

airflow_users:
  - {username: ada, password: "{{ awkward }}", roles: [Op]}
airflow_connections:
  - {id: warehouse, type: postgres, host: db.example.com, port: 5432, password: "{{ awkward }}", extra: {key: s3cr3t-extra}}
airflow_variables:
  greeting: "{{ awkward }}"
  limits: {rows: 5}
airflow_pools:
  - {name: warehouse, slots: 2}
