"""Which secrets each component has, and where they are kept."""

import re
from typing import NotRequired, TypedDict

from ...module_utils.host import paths, platform
from ..inventory.hosts import Host

VERIFIER = "lineage-verify"


class Secret(TypedDict):
    name: str
    kind: NotRequired[str]
    value: NotRequired[str | None]
    bound: NotRequired[bool]


class Store(TypedDict):
    host: str
    wanted: list[Secret]
    data: NotRequired[list[str]]  # files that only exist once the secrets do


class Fetched(TypedDict, total=False):
    """What a task read from a store. It is empty while that host is away."""

    secrets: dict[str, str]
    earlier: dict[str, list[str]]
    ca_cert: str | None


def airflow(host: Host) -> Store:
    topology = host.stack.topology
    scheduler = topology.first_scheduler
    fernet_key = scheduler["airflow_fernet_key"]
    if fernet_key and not re.fullmatch(r"[A-Za-z0-9_+/-]{43}=", fernet_key):
        scheduler.fault(
            "airflow_fernet_key is no Fernet key. Give one key: 32 bytes in base64, which is 44 characters."
        )
    if scheduler["airflow_adopt"] and not fernet_key:
        scheduler.fault("airflow_adopt is true, but airflow_fernet_key is unset. Give the key of the adopted database.")
    wanted: list[Secret] = [
        {"name": "airflow_fernet_key", "kind": "fernet", "value": fernet_key, "bound": True},
        {"name": "airflow_db_password", "value": scheduler["airflow_database"]["password"], "bound": True},
        {"name": "airflow_admin_password", "value": scheduler["airflow_admin"]["password"], "bound": True},
        {"name": "airflow_jwt_secret", "kind": "key", "bound": True},
        {"name": "airflow_api_secret", "kind": "key", "bound": True},
        {"name": "airflow_verify_password"},
        {"name": "airflow_canary_password"},
    ]
    if topology.celery:
        wanted.append({"name": "redis_password", "value": host.stack.host(topology.secrets_host)["redis_password"]})
    data = [str(paths.AIRFLOW_CFG), platform.POSTGRESQL_SETTINGS]
    return {"host": topology.secrets_host, "wanted": wanted, "data": data}


def marquez(host: Host) -> Store:
    first = host.stack.topology.first_marquez
    wanted: list[Secret] = [
        {"name": "marquez_db_password", "value": first["marquez_database"]["password"], "bound": True},
        {"name": token_name(first), "value": first["gateway_token"]},
        {"name": "gateway_admin_password", "value": first["gateway_readers"].get("admin")},
        {"name": "gateway_verify_password"},
    ]
    if any(any(host.stack.host(name)["gateway_groups"].values()) for name in host.stack.topology.marquez):
        wanted.append({"name": "gateway_session_key", "kind": "key"})
    return {"host": first.name, "wanted": wanted, "data": [f"{first['marquez_data_dir']}/postgres/PG_VERSION"]}


def token_name(host: Host) -> str:
    return f"gateway_token_{host['gateway_token_generation']}"
