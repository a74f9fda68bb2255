"""Judges a whole inventory without reaching a host."""

from __future__ import annotations

from functools import cache

from . import registry
from .inventory import schema
from .inventory.hosts import Host, Stack
from .inventory.topology import ENGINE_GROUPS, GROUPS

_PREFIXES = ("airflow_", "marquez_", "openlineage_", "gateway_", "stack_", "spark_lineage_", "trino_lineage_")
_GROUP_PREFIXES = ("airflow_", "marquez_", "trino")
_JOB_ALIASES = {"database": "db", "postgres": "db", "web": "webserver", "api": "webserver", "api_server": "webserver"}


def validate(stack: Stack) -> dict[str, list[str]]:
    """The roles that apply to each host. Faults and warnings collect on the stack."""
    _check_groups(stack)
    if not stack.topology.members:
        stack.fault(
            f"The inventory has no host in the groups airflow or marquez, and none in {', '.join(ENGINE_GROUPS)}, "
            "so nothing was deployed. "
            "Check the path after -i, any warning above that a file was not parsed, and the groups' names."
        )
    plan = {}
    for name in stack.topology.members:
        host = stack.host(name)
        _check_names(host)
        _ = host.address  # deriving it reports its faults
        plan[name] = [role for role, module in registry.roles().items() if module.applies(host)]
        for role in plan[name]:
            for variable in schema.variables_of(role):
                host[variable]
            registry.role(role).settings(host)
    for module in registry.roles().values():
        if hasattr(module, "check"):
            module.check(stack)
    return plan


def _check_groups(stack: Stack) -> None:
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
    job = name.removeprefix("airflow_")
    jobs = [known.removeprefix("airflow_") for known in GROUPS if known.startswith("airflow_")]
    meant = _JOB_ALIASES.get(job) or schema.nearest(job, jobs, 0.78)
    return meant and f"airflow_{meant}"


def _check_names(host: Host) -> None:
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
