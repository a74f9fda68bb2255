---
# What no scenario has: external databases, delivery without a relay, a proxy and company login.
airflow:
  hosts:
    solo:
marquez:
  hosts:
    solo:
spark:
  hosts:
    batch:
trino_coordinator:
  hosts:
    solo:
airflow_existing:
  hosts:
    old1:
    old2:
all:
  vars:
    stack_proxy: http://proxy.example.com:3128
    airflow_database: {host: db.example.com, password: of-airflow, ca_cert: production-ca.pem}
    marquez_database: {host: db.example.com, password: of-marquez, sslmode: require, ca_cert: production-ca.pem}
    marquez_retention_days: 90
    airflow_lineage: {delivery: direct}
    spark_lineage: {delivery: direct, overrides: {transport.compression: gzip}}
    trino_lineage: {canary_schema: memory.default}
    airflow_existing_virtualenv: /srv/airflow/venv
    airflow_existing_units: [airflow-scheduler]
    airflow_ldap: {url: "ldaps://ldap.example.com", search_base: dc=example, bind_user: cn=airflow, bind_password: of-ldap}
    airflow_smtp: {host: mail.example.com, sender: airflow@example.com}
    airflow_admin: {email: data@example.com}
    backup_recipients: [ssh-ed25519 AAAA]
    backup_copy_to: backup@store.example.com:archives
