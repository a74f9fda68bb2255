"""The timers that keep a host tidy, and Marquez's runs closed."""

from __future__ import annotations

from typing import Any

from ..inventory.hosts import Host
from ..inventory.topology import ENGINE_GROUPS, GROUPS
from ..model.databases import MARQUEZ_CA, database, tls
from . import stack_host

UNITS = ("lineage-housekeeping.*", "lineage-close-runs.*", "lineage-retention.*")
_LONGEST_DAYS = 36500


def applies(host: Host) -> bool:
    """A host that only has an engine of its own is its owner's to keep tidy."""
    return any(host.name in host.stack.group(group) for group in GROUPS if group not in ENGINE_GROUPS)


def settings(host: Host) -> dict[str, Any]:
    topology = host.stack.topology
    metadata_days = _days(host, "housekeeping_metadata_days")
    closes = topology.marquez[:1] == [host.name] and host["housekeeping_close_runs"]
    days = retention_days(host)
    jobs = {"housekeeping": True, "close-runs": closes, "retention": days}
    advice = 'Write a time of day in quotes, such as "03:30".'
    schedule = host.require("housekeeping_schedule", host["housekeeping_schedule"], r"([01]?\d|2[0-3]):[0-5]\d", advice)
    return {
        "limits": {
            "log_days": _days(host, "housekeeping_log_days"),
            "keep_releases": host.positive("housekeeping_keep_releases"),
            "metadata_days": metadata_days if topology.schedulers[:1] == [host.name] else None,
            **({"foreign_airflow": True} if host.name in host.stack.group("airflow_existing") else {}),
        },
        "schedule": schedule,
        "close_runs": _close_runs(host) if closes else None,
        "retention": {"days": days, **_psql(host)} if days else None,
        "needs_client": bool((closes or days) and host["marquez_database"]["host"]),
        "network": stack_host.network(host),
        "timers": [{"name": f"lineage-{job}.timer"} for job, wanted in jobs.items() if wanted],
    }


def retention_days(host: Host) -> int | None:
    """Of several hosts that share Marquez's database, the first deletes from it."""
    return _days(host, "marquez_retention_days") if host.stack.topology.marquez[:1] == [host.name] else None


def _days(host: Host, variable: str) -> int | None:
    days: int | None = host.positive(variable)
    if days and days > _LONGEST_DAYS:
        host.fault(f"{variable} is {days}. Write a number of days, up to {_LONGEST_DAYS}.")
    return days


def _close_runs(host: Host) -> dict[str, Any]:
    return {"port": host["marquez_port"], "state_dir": "/var/lib/lineage-close-runs", **_psql(host)}


def _psql(host: Host) -> dict[str, Any]:
    db = database(host, "marquez_database")
    psql = ["psql", f"--username={db['user']}", f"--dbname={db['name']}"]
    environment = {}
    if db["external"]:
        psql += [f"--host={db['host']}", f"--port={db['port']}"]
        password = host["marquez_database"]["password"]
        environment = {"PGPASSWORD": password, "PGCONNECT_TIMEOUT": "20"}
        environment |= {f"PG{name.upper()}": value for name, value in tls(db, MARQUEZ_CA).items()}
    else:
        psql = ["docker", "exec", "--interactive", "marquez-db", *psql]
    return {"psql": psql, "environment": environment}
