"""The report. Its settings describe the whole stack, whichever host asks for them."""

import os
import time
from typing import TypedDict

from ..inventory.hosts import Host, Stack
from ..inventory.schema import shown
from ..model import connections, lineage, network
from ..model.role import Document, Role
from . import lineage_monitor
from .lineage_monitor import flow, report


class Settings(TypedDict):
    host: str
    marquez: Document
    network: dict[str, str]
    monitors: list[str]
    path: str
    days: int
    end: float
    stale_hours: int
    environment: str


def check(stack: Stack) -> None:
    for host in stack.members():
        report.numbers(host)


def settings(host: Host) -> Settings | None:
    days, stale_hours = report.numbers(host)
    if not (source := _source(host)):
        return None
    reader, connection = source
    login = {key: connection[key] for key in ("url", "token", "ca_cert", "reader")}
    return {
        "host": reader.name,
        "marquez": {**login, "proxy": network.proxy(reader)},
        "network": network.environment(reader),
        "monitors": [member.name for member in host.stack.members() if lineage_monitor.applies(member)],
        # Not from the inventory's folder, as other paths are: there Ansible would read the page as an inventory.
        "path": os.path.abspath(os.path.expanduser(host["lineage_report_path"])),
        "days": days,
        # One moment for all hosts, so that they count the same days even at midnight.
        "end": time.time(),
        "stale_hours": stale_hours,
        "environment": host.environment,
    }


def _source(host: Host) -> tuple[Host, connections.Connection] | None:
    wanted, unused = host["lineage_report_connection"], connections.declared(host).values()
    readable = [*lineage.readable(host.stack), *((host, each) for each in unused if connections.is_readable(each))]
    for reader, connection in readable:
        if wanted in (None, "", connection["name"]):
            homes = (pair for pair in flow.graph_homes(host.stack) if pair[1]["name"] == connection["name"])
            return next(homes, (reader, connection))
    if readable:
        names = ", ".join(dict.fromkeys(connection["name"] for _, connection in readable))
        host.fault(f"lineage_report_connection is {shown(wanted)}, which is no Marquez. Write one of: {names}.")
    else:
        host.fault("The report has no Marquez to read. It takes a host in the group marquez, or a connection to one.")
    return None


ROLE = Role(check=check)
