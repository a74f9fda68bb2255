"""Catches slips in the names of groups and variables, which Ansible would silently ignore."""

from functools import cache

from ..model.producers import ATTACHED
from . import schema
from .hosts import Host, Stack
from .topology import GROUPS

_PREFIXES = ("airflow_", "marquez_", "openlineage_", "gateway_", "stack_", *(f"{p.variable}_" for p in ATTACHED))
_GROUP_PREFIXES = ("airflow_", "marquez_", *(producer.tag for producer in ATTACHED))
_GROUP_ALIASES = {"database": "db", "postgres": "db", **dict.fromkeys(("web", "api", "api_server"), "webserver")}


def check_groups(stack: Stack) -> None:
    for group, hosts in stack.groups.items():
        meant = None if group in GROUPS else _group_meant(group)
        if meant and not set(hosts) <= set(stack.group(meant)):
            stack.fault(f"The group {group} means nothing to this collection. Did you mean {meant}?")
        elif group.startswith(_GROUP_PREFIXES) and hosts and set(hosts).isdisjoint(stack.topology.members):
            stack.warn(
                f"The group {group} means nothing to this collection, so {hosts[0]} gets nothing. "
                f"The groups are: {', '.join(GROUPS)}."
            )


def _group_meant(group: str) -> str | None:
    name = group.lower().replace("-", "_")
    if not name.startswith("airflow_"):
        return schema.nearest(name, GROUPS, 0.85)
    # With the prefix that they share, a user's own airflow_dev would look like airflow_db.
    part = name.removeprefix("airflow_")
    parts = [known.removeprefix("airflow_") for known in GROUPS if known.startswith("airflow_")]
    meant = _GROUP_ALIASES.get(part) or schema.nearest(part, parts, 0.78)
    return meant and f"airflow_{meant}"


def check_names(host: Host) -> None:
    known = schema.variables()
    for name in map(str, host.raw):
        if name in known:
            # A name that other roles use too is validated only where our role of that name applies.
            if name.startswith(schema.OWN_PREFIXES):
                host[name]  # reading a variable converts it, which reports its faults
        elif meant := _misspelt(name):
            report = host.fault if meant.startswith(schema.OWN_PREFIXES) else host.stack.warn
            report(f"{name} is not a variable of this collection. Did you mean {meant}?")
        elif name.startswith(_PREFIXES):
            host.stack.warn(f"{name} is not a variable of this collection, and has no effect of its own.")


@cache
def _misspelt(name: str) -> str | None:
    if name.startswith(("ansible_", "vault_", "_")):
        return None
    meant = schema.nearest(name.lower(), schema.variables(), 0.88)
    # "my_airflow_version" and "airflow_env_eu" are a user's own variables, not slips.
    return None if meant is None or f"_{meant}" in name or f"{meant}_" in name else meant
