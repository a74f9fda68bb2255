---
# An Airflow cluster, and a Marquez that staging shares.
#
#   ansible-playbook -i inventories/production playbooks/site.yml --ask-vault-pass
airflow_db:  # PostgreSQL, Redis and the generated secrets
  hosts:
    db.example.com:
airflow_scheduler:
  hosts:
    scheduler1.example.com:
    scheduler2.example.com:
airflow_webserver:
  hosts:
    airflow.example.com:
airflow_worker:
  hosts:
    worker1.example.com:
    worker2.example.com:
      airflow_worker_queues: [default, heavy]
      airflow_worker_concurrency: 2
marquez:
  hosts:
    lineage.example.com:
