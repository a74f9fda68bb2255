"""Tries the remote stores with the settings and connections that are about to go live."""

from typing import Any

from lineage_agent.airflow_admin import remote_stores
from lineage_agent.airflow_admin.garbage import collect_seldom
from lineage_agent.airflow_admin.import_test import offer
from lineage_agent.base.answer import serve


def main(stores: list[str], connections: list[dict[str, Any]], host: str) -> dict[str, Any]:
    offer({}, {connection["id"]: connection for connection in connections})
    # The logs' connection may be in the backend.
    if "secrets_backend" in stores:
        remote_stores.secrets_backend()
    if "remote_logs" in stores:
        remote_stores.remote_logs(host)
    return {"changed": False}


if __name__ == "__main__":
    collect_seldom()
    serve(main)
