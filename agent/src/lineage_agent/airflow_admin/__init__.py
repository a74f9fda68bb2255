"""Programs that Ansible runs with an Airflow release's own Python. They use only what Airflow depends on."""

VERIFIER = "lineage-verify"
