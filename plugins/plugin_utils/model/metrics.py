"""Which hosts serve metrics to a Prometheus."""

from ..inventory.hosts import Host
from . import components, relays


def is_served(host: Host) -> bool:
    if not host["lineage_metrics_enabled"]:
        return False
    topology = host.stack.topology
    return bool(host.name in (*topology.airflow, *topology.marquez) or components.kept(host) or relays.on(host))


def has_airflow(host: Host) -> bool:
    """Airflow sends its metrics to one place, and the inventory's own collector comes first."""
    return bool(
        host["lineage_metrics_enabled"] and host.name in host.stack.topology.airflow and not host["airflow_metrics"]
    )
