---
company_tls: "{{ ansible_ssh_private_key_file | dirname }}/company"
login_at_trino:
  url: https://{{ hostvars.query.ansible_host }}:8443
  ca_cert: "{{ company_tls }}/ca.pem"
  user: etl
  password: MADEUP-trino

trino_lineage:
  namespace: team
  restart: true
  client: "{{ login_at_trino }}"
  connection:
    - marquez
    - {name: catalog, url: "http://127.0.0.1:9000/openapi/openlineage", token: catalog-token}
