"""Which hosts have the monitor, and which of them has each check."""

from collections.abc import Iterator

from ...inventory.hosts import Host, Stack
from ...inventory.schema import Block


def candidates(stack: Stack) -> Iterator[Host]:
    """The hosts where it is not switched off. What only one host must do goes to the first that can."""
    topology = stack.topology
    names = dict.fromkeys([*topology.schedulers, *topology.workers, *topology.members])
    return (host for host in map(stack.host, names) if host["lineage_monitor_enabled"] is not False)


def monitored(stack: Stack) -> Iterator[Host]:
    return filter(applies, candidates(stack))


def applies(host: Host) -> bool:
    if host["lineage_monitor_enabled"] is not None:
        return bool(host["lineage_monitor_enabled"])
    topology = host.stack.topology
    core = (*host.stack.group("airflow"), *topology.airflow, topology.database, *topology.marquez)
    return host.name in core or any(has_check(host, check) for check in host["lineage_checks"])


def runs_tasks(host: Host) -> bool:
    topology = host.stack.topology
    return host.name in (topology.workers if topology.celery else topology.schedulers)


def owner(host: Host, check: Block) -> str:
    """The host of the check's timer."""
    if check["host"]:
        return str(check["host"])
    seeing = (other for other in candidates(host.stack) if check["name"] in names(other))
    return next(seeing, host).name


def has_check(host: Host, check: Block) -> bool:
    """Beside its owner, a check is wherever a task may ask for it."""
    for_tasks = runs_tasks(host) or host.is_in("airflow_existing")
    return (for_tasks and not check["host"]) or owner(host, check) == host.name


def names(host: Host) -> list[str]:
    return [check["name"] for check in host["lineage_checks"]]
