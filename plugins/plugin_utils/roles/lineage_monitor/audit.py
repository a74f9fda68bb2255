"""The audit's settings on one host, for the monitor and verify.yml. The agent's monitoring.audit.auditor reads them."""

from ....module_utils.host import paths
from ....module_utils.verify.marquez import stored_namespace
from ...inventory import addresses
from ...inventory.hosts import Host
from ...model import connections, lineage
from ...model.role import Document

_AS_AIRFLOW = ["setpriv", "--reuid=airflow", "--regid=airflow", "--init-groups"]
_HISTORY = (
    f"set -a; HOME={paths.AIRFLOW_HOME}; . {paths.AIRFLOW_CONFIG}/airflow.env; "
    f"exec {paths.AIRFLOW_RELEASE}/bin/python -P -m lineage_agent.airflow_history"
)


def hours(host: Host) -> int:
    return host.within("lineage_audit_hours", 0, 744)


def settings(host: Host, marquez: connections.Connection) -> Document:
    block, topology = lineage.of_airflow(host), host.stack.topology
    spool = f"{paths.SPOOLS}/{marquez['name']}" if lineage.relayed(block) else None
    own = connections.is_own(host, marquez)
    restores = [f"{spool}/restored"] if spool else []
    found: Document = {
        "namespace": stored_namespace(block["namespace"]),
        "hours": hours(host),
        "spool": spool,
        "ignore": host["lineage_monitor_ignore"],
        "restores": restores + ([str(paths.MARQUEZ_RESTORED)] if own else []),
        "retention_days": topology.first_marquez["marquez_retention_days"] if own else None,
    }
    if host.name not in topology.airflow:
        return found

    def is_silent(worker: Host) -> bool:
        namespace, names = lineage.destination(worker)
        return namespace != block["namespace"] or marquez["name"] not in names

    silent = [addresses.bracketed(one.address) for one in map(host.stack.host, topology.workers) if is_silent(one)]
    return found | {"airflow": [*_AS_AIRFLOW, "sh", "-c", _HISTORY], "silent_hosts": silent}
