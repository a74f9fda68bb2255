"""Which hosts verify.yml audits, and with what."""

from typing import TypedDict

from ...inventory.hosts import Host
from ...model import connections, coverage, lineage, secrets
from ...model.role import Document
from .. import airflow_existing
from ..lineage_monitor import audit as shared
from ..lineage_monitor import flow


class Audit(TypedDict):
    needs_gateway: bool
    options: Document | None  # of the module lineage_audit
    notices: list[str]


def is_audited(host: Host) -> bool:
    """An Airflow of our own is audited on the host where the monitor does it."""
    topology = host.stack.topology
    ours = bool(topology.airflow) and host is (flow.home_of(host.stack) or topology.first_scheduler)
    if not (ours or airflow_existing.applies(host)):
        return False
    return bool(host["lineage_verify_enabled"] and shared.hours(host) and lineage.of_airflow(host)["connections"])


def audit(host: Host, gateway: secrets.Fetched) -> Audit:
    """`gateway` is what was read from Marquez's host."""
    if not is_audited(host):
        return {"needs_gateway": False, "options": None, "notices": []}
    if not (stored := coverage.stored(coverage.provable(lineage.of_airflow(host)))):
        notice = f"The Airflow on {host.name} is not audited, since it has no backend that can be read."
        return {"needs_gateway": False, "options": None, "notices": [notice]}
    options: Document = {
        "marquez": connections.read_access(connections.with_gateway_access(host, stored, gateway)),
        "settings": shared.settings(host, stored),
        "existing": airflow_existing.settings(host)["airflow"] if airflow_existing.applies(host) else None,
    }
    return {"needs_gateway": stored["through_gateway"], "options": options, "notices": []}
