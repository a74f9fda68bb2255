---
# Airflow and Marquez on one host. Secrets are generated on the host, and both UIs listen on its loopback. The play ends
# by printing the SSH tunnels that reach them. In a copy, give stack_environment a name of your own: it keeps other
# inventories off the host, and is the namespace of the jobs in Marquez.
#
#   ansible-playbook -i inventories/single_host playbooks/site.yml
airflow:
  hosts:
    data.example.com:
marquez:
  hosts:
    data.example.com:
all:
  vars:
    stack_environment: single_host
