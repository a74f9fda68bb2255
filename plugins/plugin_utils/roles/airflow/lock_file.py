"""What the playbook that writes Airflow's lock to a file needs to know."""

from pathlib import Path
from typing import TypedDict

from ....module_utils.host.platform import SYSTEMS
from ...inventory.hosts import Host
from . import code, release

_NAME = "airflow-lock.txt"  # in an inventory's folder, Ansible skips a file with this ending


class Offline(TypedDict):
    system: str
    machine: str
    network: dict[str, str]


class Order(TypedDict):
    path: str
    pythons: list[str]
    offline: Offline | None  # the controller resolves for hosts that have a bundle
    closing: str


def lock_order(host: Host) -> Order:
    release.recipe(host, renewing=True)  # deriving it reports its faults
    path = Path(host["airflow_lock_file"] or host.folder / _NAME)
    if not path.parent.is_dir():
        host.fault(f"airflow_lock_file names {path}, whose folder is missing.")
    advice = "" if host["airflow_lock_file"] else f", and set airflow_lock_file: {_NAME}"
    systems = (host["stack_bundle"] and host["bundle_systems"]) or list(SYSTEMS)
    return {
        "path": str(path),
        "pythons": [SYSTEMS[system].python for system in systems],
        "offline": _offline(host, systems[0]) if host["stack_bundle"] else None,
        "closing": f"The lock is in {path}. Commit it{advice}.",
    }


def _offline(host: Host, system: str) -> Offline:
    if host["airflow_requirements"] and not code.requirements_file(host):
        host.fault("With stack_bundle, give airflow_requirements the absolute path of a checkout on the controller.")
    index = host["stack_package_index"]
    network = {"UV_DEFAULT_INDEX": index} if index else {}
    return {"system": system, "machine": host["bundle_architecture"], "network": network}
