---
sandbox_release: 13
company_tls: "{{ ansible_ssh_private_key_file | dirname }}/company"
office: "{{ hostvars.office.ansible_host }}"

stack_environment: company
stack_ca_cert: "{{ company_tls }}/trust.pem"
stack_no_proxy: ["{{ office }}"]
airflow_dags: {path: ../dags}
airflow_config:
  core: {parallelism: 2}
airflow_admin: {email: platform@company.test}
airflow_smtp: {host: "{{ office }}", user: airflow, password: MADEUP-mail, sender: airflow@company.test}
lineage_monitor_patience_seconds: 0
lineage_monitor_disk: {warning_percent: 100, critical_percent: 100}

gateway_enabled: true
airflow_oidc:
  issuer: https://{{ office }}:8443/realms/company
  client_id: lineage
  client_secret: MADEUP secret+of:100%
  roles: {platform: Admin, analysts: Viewer}
gateway_groups: {readers: [analysts], editors: [stewards], admins: [platform]}
lineage_datasets:
  - {name: /srv/orders, tags: [gold], description: One line for each order.}
