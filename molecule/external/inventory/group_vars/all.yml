---
company_tls: "{{ ansible_ssh_private_key_file | dirname }}/company"
server: {host: "{{ hostvars.pg.ansible_host }}", ca_cert: "{{ company_tls }}/ca.pem"}

stack_environment: production
airflow_dags: {path: ../../upgrade/dags}
airflow_config:
  core: {parallelism: 2}
airflow_adopt: true
airflow_fernet_key: TUFERVVQLWZlcm5ldC1rZXktb2YtMzItYnl0ZXMhISE=
airflow_database: "{{ server | combine({'password': 'MADEUP \"airflow\" 100%'}) }}"
marquez_database: "{{ server | combine({'password': 'MADEUP-marquez'}) }}"
pgbouncer_enabled: true
marquez_retention_days: 3650
housekeeping_metadata_days: 3650
lineage_metrics_enabled: true
lineage_monitor_disk: {warning_percent: 100, critical_percent: 100}

# The name has the addresses of both Marquez hosts.
gateway_hostname: lineage.company.test
gateway_tls: {cert: "{{ company_tls }}/host.pem", key: "{{ company_tls }}/host.pem", ca_cert: "{{ company_tls }}/ca.pem"}
gateway_producers:
  staging: {token: MADEUP-staging-token, namespaces: [staging]}
gateway_readers: {staging: MADEUP-staging-reader}
