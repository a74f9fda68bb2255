"""The report. Its settings describe the whole stack, whichever host asks for them."""

from __future__ import annotations

import os
import time
from typing import Any

from .. import registry
from ..inventory.hosts import Host, Stack
from ..inventory.schema import shown
from ..model import connections
from . import openlineage, stack_host

_LIMITS = {"lineage_report_days": 31, "lineage_report_stale_hours": 100_000}


def applies(host: Host) -> bool:
    return False


def check(stack: Stack) -> None:
    for host in map(stack.host, stack.topology.members):
        _check_numbers(host)


def settings(host: Host) -> dict[str, Any]:
    _check_numbers(host)
    stack = host.stack
    source = _source(host)
    if source is None:
        return {}
    reader, connection = source
    monitor = registry.roles().get("lineage_monitor")
    login = {key: connection[key] for key in ("url", "token", "ca_cert", "reader")}
    return {
        "host": reader.name,
        "marquez": login | {"proxy": stack_host.proxy(reader)},
        "network": stack_host.network(reader),
        "monitors": [name for name in stack.topology.members if monitor and monitor.applies(stack.host(name))],
        # Not from the inventory's folder, as other paths are: there Ansible would read the page as an inventory.
        "path": os.path.abspath(os.path.expanduser(host["lineage_report_path"])),
        "days": host["lineage_report_days"],
        # One moment for all hosts, so that they count the same days even at midnight.
        "end": time.time(),
        "stale_hours": host["lineage_report_stale_hours"],
        "environment": host.environment,
    }


def _check_numbers(host: Host) -> None:
    for variable, highest in _LIMITS.items():
        if not 1 <= host[variable] <= highest:
            host.fault(f"{variable} is {host[variable]}. Write 1 to {highest}.")


def _source(host: Host) -> tuple[Host, dict[str, Any]] | None:
    """A Marquez connection, and a host that reaches it. On Marquez's own host that takes no login."""
    stack, wanted = host.stack, host["lineage_report_connection"]
    found = [(server, connections.declared(server)["marquez"]) for server in map(stack.host, stack.topology.marquez)]
    for member in map(stack.host, stack.topology.members):
        found += [(member, connection) for connection in openlineage.used(member)]
    found += [(host, connection) for connection in connections.declared(host).values()]
    readable = [pair for pair in found if pair[1]["type"] == "marquez" and not pair[1]["through_gateway"]]
    for reader, connection in readable:
        if wanted in (None, "", connection["name"]):
            return reader, connection
    if readable:
        names = ", ".join(dict.fromkeys(connection["name"] for _, connection in readable))
        host.fault(f"lineage_report_connection is {shown(wanted)}, which is no Marquez. Write one of: {names}.")
    else:
        host.fault("The report has no Marquez to read. It takes a host in the group marquez, or a connection to one.")
    return None
