"""The timers that keep a host tidy, Marquez's runs closed and its graph true."""

from typing import TypedDict

from ...module_utils.host import paths
from ..inventory.hosts import Host
from ..inventory.schema import TIME_OF_DAY
from ..inventory.topology import ATTACHED_GROUPS, GROUPS
from ..model import databases
from ..model.role import Document, Role

_LONGEST_DAYS = 36500
_GRAPH_RULES: Document = {
    "name": "lineage-graph-rules.service",
    "watch": [f"{paths.AGENT_SOURCE}/lineage_agent/upkeep/graph_rules", "/etc/lineage-stack/graph-rules.json"],
}


class Settings(TypedDict):
    limits: Document
    schedule: str
    close_runs: Document | None
    graph_rules: Document | None
    retention: Document | None
    needs_client: bool
    timers: list[dict[str, str]]
    services: list[Document]


def applies(host: Host) -> bool:
    """A host that only has an engine of its own is its owner's to keep tidy."""
    return any(host.is_in(group) for group in GROUPS if group not in ATTACHED_GROUPS)


def settings(host: Host) -> Settings:
    topology = host.stack.topology
    metadata_days = _days(host, "housekeeping_metadata_days")
    first_marquez = topology.marquez[:1] == [host.name]
    closes = first_marquez and host["housekeeping_close_runs"]
    days = retention_days(host)
    jobs = {"housekeeping": True, "close-runs": closes, "retention": days}
    advice = 'Write a time of day in quotes, such as "03:30".'
    schedule = host.require("housekeeping_schedule", host["housekeeping_schedule"], TIME_OF_DAY, advice)
    return {
        "limits": {
            "log_days": _days(host, "housekeeping_log_days"),
            "keep_releases": host.positive("housekeeping_keep_releases"),
            "metadata_days": metadata_days if topology.schedulers[:1] == [host.name] else None,
            **({"foreign_airflow": True} if host.is_in("airflow_existing") else {}),
        },
        "schedule": schedule,
        "close_runs": _close_runs(host) if closes else None,
        "graph_rules": _graph_rules(host) if first_marquez else None,
        "retention": {"days": days, **databases.marquez_psql(host)} if days else None,
        "needs_client": bool(first_marquez and host["marquez_database"]["host"]),
        "timers": [{"name": f"lineage-{job}.timer"} for job, wanted in jobs.items() if wanted],
        "services": [_GRAPH_RULES] if first_marquez else [],
    }


def retention_days(host: Host) -> int | None:
    """Of several hosts that share Marquez's database, the first deletes from it."""
    return _days(host, "marquez_retention_days") if host.stack.topology.marquez[:1] == [host.name] else None


def _days(host: Host, variable: str) -> int | None:
    days: int | None = host.positive(variable)
    if days and days > _LONGEST_DAYS:
        host.fault(f"{variable} is {days}. Write a number of days, up to {_LONGEST_DAYS}.")
    return days


def _close_runs(host: Host) -> Document:
    return {"port": host["marquez_port"], "state_dir": str(paths.CLOSE_RUNS_STATE), **databases.marquez_psql(host)}


def _graph_rules(host: Host) -> Document:
    return {"admin_port": host["marquez_admin_port"], **databases.marquez_psql(host)}


_UNITS = ("lineage-housekeeping.*", "lineage-close-runs.*", "lineage-graph-rules.*", "lineage-retention.*")
ROLE = Role(applies, settings, units=_UNITS)
