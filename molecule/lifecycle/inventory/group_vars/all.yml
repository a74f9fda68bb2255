---
# An upgrade is killed while it builds the new release.
sandbox_bare: [solo]

airflow_version: 2.11.2
airflow_dags: {path: ../code/dags}
airflow_config:
  core: {parallelism: 2}
airflow_lineage: {namespace: lifecycle}
# The gateway gives the host a CA and more secrets, which a restore has to bring back.
gateway_enabled: true
backup_keep: 2
