---
airflow:
  hosts:
    staging:
  vars:
    stack_environment: staging
    airflow_config:
      core: {parallelism: 2}
    openlineage_connections:
      marquez:
        url: https://lineage.company.test:5443
        ca_cert: "{{ ansible_ssh_private_key_file | dirname }}/company/ca.pem"
        token: MADEUP-staging-token
        reader: {username: staging, password: MADEUP-staging-reader}
