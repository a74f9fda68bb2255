---
# Airflow and Marquez on one host. No variable is needed: secrets are generated on the host, and both UIs
# listen on its loopback. The play ends by printing the SSH tunnels that reach them.
#
#   ansible-playbook -i inventories/single_host playbooks/site.yml
airflow:
  hosts:
    data.example.com:
marquez:
  hosts:
    data.example.com:
