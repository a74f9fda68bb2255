"""The monitor's configuration on one host, as lineage_agent.monitoring.monitor.config reads it."""

from ....module_utils.host import paths
from ...inventory import addresses
from ...inventory.hosts import Host
from ...model import components, databases, lineage, network, relays
from ...model.producers import ATTACHED
from ...model.role import Document
from .. import backup, gateway, housekeeping, tls
from ..airflow import services
from . import alerts, audit, checks, flow, placement, report, store, tags
from .files import FOLDER

_HEALTH = ["jobs", "datasets", "stale-datasets", "pages:marquez", "canary"]
_YEAR_HOURS = 366 * 24
# The stack's own jobs would keep a silent Marquez looking busy, and their datasets go stale between plays.
_OURS = ["*lineage_canary*", "lineage-stack/*", "*/lineage_monitor*", "*/example_monitor*"]


def config(host: Host, declared: list[checks.Declared]) -> Document:
    duty = flow.duty(host)
    return {
        "host": host.name,
        "alerts": f"{FOLDER}/alerts.json",
        "state_dir": str(paths.MONITOR_STATE),
        "keep_days": host.within("lineage_monitor_keep_days", 1, 3660),
        "patience_seconds": host.within("lineage_monitor_patience_seconds", 0, 180),
        "health_minutes": health_minutes(host),
        "proxy": _proxy(host, duty),
        "store": store.settings(host),
        **_flow(host, duty),
        "tags": tags.settings(host),
        "scheduler_url": services.health_url(host, "scheduler")
        if host.name in host.stack.topology.schedulers
        else None,
        "spools": [relay["spool"] for relay in relays.on(host)],
        "disks": _disks(host),
        "certificates": {
            "files": _certificates(host),
            "days": host.within("lineage_monitor_certificate_days", 1, 89),
        },
        "backups": _backups(host),
        "retention_unit": "lineage-retention.service" if housekeeping.retention_days(host) else None,
        "follower": _follower(host),
        "deadman_url": alerts.deadman_url(host),
        "metrics_dir": metrics_dir(host),
        "checks": {check.name: check.entry for check in declared},
        **_alerting(host, duty, declared),
    }


def metrics_dir(host: Host) -> str:
    return host.host_path("lineage_monitor_metrics_dir", host["lineage_monitor_metrics_dir"])


def health_minutes(host: Host) -> int:
    return host.within("lineage_monitor_every_minutes", 5, 7 * 1440)


def _proxy(host: Host, duty: flow.Duty) -> dict[str, str]:
    found = network.proxy(host)
    # The stack's own hosts are never behind it.
    if found and duty.marquez and duty.marquez["through_gateway"] and (parts := addresses.parse(duty.marquez["url"])):
        found["no_proxy"] += f",{parts.hostname}"
    return found


def _flow(host: Host, duty: flow.Duty) -> Document:
    ours = list(_OURS)
    if host.stack.topology.airflow:
        ours.append(f"*/{databases.airflow(host)['canary_name']}.env_*")
    activity: Document = {
        "updated_hours": host.within("lineage_monitor_updated_hours", 1, _YEAR_HOURS),
        "stale_hours": host.within("lineage_monitor_stale_hours", 1, 10 * _YEAR_HOURS),
        "ignore": [*ours, *host["lineage_monitor_ignore"]],
    }
    if duty.has_airflow:
        activity["namespaces"] = _namespaces(host)
    audited = duty.marquez if audit.hours(host) and duty.has_airflow and duty.timer else None
    timeout = host.within("lineage_monitor_canary_timeout", 10, 3600)
    canary = {"airflow": [str(paths.AIRFLOW_COMMAND)], "access": store.AIRFLOW_ACCESS, "timeout": timeout}
    return {
        "marquez": {"folder": FOLDER, "watched": duty.watches_marquez} if duty.marquez else None,
        "graph": _graph(host, duty) if duty.lists else None,
        "report": report.settings(host, duty) if duty.graph else None,
        "activity": activity if duty.lists else None,
        "audit": audit.settings(host, audited) if audited else None,
        "reconciler": _reconciler(host),
        "canary": {**canary, "namespace": lineage.of_airflow(host)["namespace"]} if duty.canary else None,
    }


def _graph(host: Host, duty: flow.Duty) -> Document:
    """Airflow's database has the graph of the Marquez that Airflow sends to, and of no other."""
    is_taken = store.component(host) == "airflow" and not duty.has_airflow and flow.home_of(host.stack)
    return {"access": None if is_taken else store.access(host), "kept_up": duty.timer}


def _namespaces(host: Host) -> list[str]:
    stack = host.stack
    found = {lineage.of_airflow(stack.host(name))["namespace"] for name in stack.topology.airflow}
    for producer in ATTACHED:
        found |= {lineage.of(stack.host(name), producer)["namespace"] for name in stack.group(producer.group)}
    return sorted(found)


def _reconciler(host: Host) -> Document | None:
    managed = host.name in host.stack.topology.airflow
    if not ((managed or host.is_in("airflow_existing")) and lineage.of_airflow(host)["enabled"]):
        return None
    return {"status": f"{paths.RUN_NOTES}/status.json", "unit": "airflow-" * managed + services.RECONCILER}


def _follower(host: Host) -> Document | None:
    if not (host.name in host.stack.topology.airflow and host["airflow_dags"]["follow"]):
        return None
    return {"status": str(paths.FOLLOWER_STATUS), "seconds": host["airflow_dags"]["follow_seconds"]}


def _disks(host: Host) -> Document:
    given = host["lineage_monitor_disk"]
    if not 0 < given["warning_percent"] <= given["critical_percent"] <= 100:
        host.fault("lineage_monitor_disk needs percents from 1 to 100, with warning_percent at most critical_percent.")
    ours = (paths.SPOOLS, paths.AIRFLOW_HOME, paths.AIRFLOW_LOGS)
    found = ["/", "/opt", str(paths.MONITOR_STATE), "/var/log", *map(str, ours), "/var/lib/postgresql"]
    if host.is_in("marquez"):
        found += [host["marquez_data_dir"], "/var/lib/docker"]
    if backup.applies(host):
        found.append(backup.folder(host))
    found += [relay["spool"] for relay in relays.on(host)]
    return {**given, "paths": found + [host.host_path("lineage_monitor_disk.paths", path) for path in given["paths"]]}


def _certificates(host: Host) -> dict[str, str]:
    found = {"host": str(paths.HOST_CERTIFICATE), "private-ca": str(paths.HOST_CA)} if tls.applies(host) else {}
    if gateway.serves_tls(host) and host["gateway_tls"]["cert"]:
        found["gateway"] = str(paths.GATEWAY_CERTIFICATE)
    return found


def _backups(host: Host) -> Document:
    kept = components.kept(host) if host["backup_enabled"] else []
    return {
        "records": {name: f"{paths.STATE}/last-backup-{name}.json" for name in kept},
        "timer": f"{paths.UNITS}/lineage-backup.timer",
        "hours": host.within("lineage_monitor_backup_hours", 1, _YEAR_HOURS),
    }


def _alerting(host: Host, duty: flow.Duty, declared: list[checks.Declared]) -> dict[str, list[str]]:
    """Airflow's hosts share a store, through which one of them learns what a task found on another."""
    airflow = host.stack.topology.airflow
    if host.name not in airflow or len(airflow) == 1:
        return {"delegated": [], "adopted": []}
    delegated = [check.name for check in declared if check.owner != host.name]
    adopted = [check.name for check in declared if check.owner == host.name]
    if duty.timer:
        adopted += _HEALTH
    elif placement.runs_tasks(host):
        delegated += _HEALTH + ([] if duty.watches_marquez else ["marquez"])
    return {"delegated": delegated, "adopted": adopted}
