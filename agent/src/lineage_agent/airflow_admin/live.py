"""The database of the Airflow that is live on this host."""

from pathlib import Path

import psycopg

from lineage_agent.airflow_admin import store

SECRETS = Path("/etc/airflow/secrets")


def connect() -> store.Connection:
    address = (SECRETS / "sql_alchemy_conn").read_text().replace("+psycopg2", "", 1)
    return store.connect(psycopg.conninfo.conninfo_to_dict(address))
