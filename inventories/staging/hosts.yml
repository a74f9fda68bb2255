---
# One Airflow host that sends its lineage to production's Marquez. That host is not listed here, so this
# inventory's plays never touch it.
#
#   ansible-playbook -i inventories/staging playbooks/site.yml --ask-vault-pass
airflow:
  hosts:
    staging.example.com:
