"""Which secrets each component has, and where they are kept."""

from __future__ import annotations

import re
from typing import Any

from ..inventory.hosts import Host

FOLDER = "/var/lib/lineage-stack/secrets"
HOST_CA = "/etc/lineage-stack/tls/ca.pem"
HOST_CERTIFICATE = "/etc/lineage-stack/tls/host.pem"
VERIFIER = "lineage-verify"


def airflow(host: Host) -> dict[str, Any]:
    topology = host.stack.topology
    lead = topology.first_scheduler
    fernet_key = lead["airflow_fernet_key"]
    if fernet_key and not re.fullmatch(r"[A-Za-z0-9_+/-]{43}=", fernet_key):
        lead.fault("airflow_fernet_key is no Fernet key. Give one key: 32 bytes in base64, which is 44 characters.")
    if lead["airflow_adopt"] and not fernet_key:
        lead.fault("airflow_adopt is true, but airflow_fernet_key is unset. Give the key of the adopted database.")
    wanted: list[dict[str, Any]] = [
        {"name": "airflow_fernet_key", "kind": "fernet", "value": fernet_key, "bound": True},
        {"name": "airflow_db_password", "value": lead["airflow_database"]["password"], "bound": True},
        {"name": "airflow_admin_password", "value": lead["airflow_admin"]["password"], "bound": True},
        {"name": "airflow_jwt_secret", "kind": "key", "bound": True},
        {"name": "airflow_api_secret", "kind": "key", "bound": True},
        {"name": "airflow_verify_password"},
        {"name": "airflow_canary_password"},
    ]
    if topology.celery:
        wanted.append({"name": "redis_password", "value": host.stack.host(topology.secrets_host)["redis_password"]})
    data = ["/etc/airflow/airflow.cfg", "/etc/postgresql/*/main/conf.d/lineage-stack.conf"]
    return {"host": topology.secrets_host, "wanted": wanted, "data": data}


def marquez(host: Host) -> dict[str, Any]:
    first = host.stack.host(host.stack.topology.marquez[0])
    wanted = [
        {"name": "marquez_db_password", "value": first["marquez_database"]["password"], "bound": True},
        {"name": token_name(first), "value": first["gateway_token"]},
        {"name": "gateway_admin_password", "value": first["gateway_readers"].get("admin")},
        {"name": "gateway_verify_password"},
    ]
    return {"host": first.name, "wanted": wanted, "data": [f"{first['marquez_data_dir']}/postgres/PG_VERSION"]}


def token_name(host: Host) -> str:
    return f"gateway_token_{host['gateway_token_generation']}"
