---
# docs/reference/variables.md lists every variable. The vault_ ones are in vault.yml.
stack_environment: staging  # also the namespace of the jobs in Marquez

airflow_dags:
  git: https://git.example.com/data/dags.git
  version: main

openlineage_connections:
  marquez:
    url: https://lineage.example.com:5443
    token: "{{ vault_staging_token }}"
    # Keep the file outside this inventory's folder, where Ansible would read it as a list of hosts.
    # Once production is deployed:
    #   ssh lineage.example.com sudo cat /etc/lineage-stack/tls/ca.pem > inventories/production-ca.pem
    ca_cert: ../production-ca.pem
    # A token can only post. The proof reads the canary's run back with this login.
    reader:
      username: staging
      password: "{{ vault_staging_reader_password }}"
