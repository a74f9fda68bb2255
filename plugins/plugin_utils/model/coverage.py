"""Which of a producer's connections a proof covers. What is left out fails the play, unless the inventory says so."""

from typing import TypedDict

from ..inventory.hosts import Host
from . import lineage, relays
from .connections import Connection
from .role import Document

_HOPS_AFTER_THE_RUN = ["emission", "task_emission", "scheduler_emission", "delivery", "namespace"]


class Coverage(TypedDict):
    runs: bool
    problems: list[str]  # these fail the play
    notices: list[str]


class RemoteRelays(TypedDict):
    """Relays listen on loopback, so those of an Airflow on several hosts are asked there, after the run."""

    remote_relays: dict[str, list[Document]]
    hops_to_check_again: list[str]
    read_back_is_enough: bool


def provable(block: lineage.Lineage) -> list[Connection]:
    """A relay has a record of what it delivered, and a Marquez can be read back."""
    wanted = (connection for connection in block["connections"] if connection["prove"])
    return [connection for connection in wanted if block["delivery"] == "relay" or connection["type"] == "marquez"]


def of(host: Host, variable: str, block: lineage.Lineage, producer: str) -> Coverage:
    problems, notices = [], []
    if not host[variable]["enabled"] or (variable == "airflow_lineage" and lineage.is_disabled_by_environment(host)):
        notices.append(f"Lineage is off for {producer}, so nothing was proven.")
    elif not host["lineage_verify_enabled"]:
        notices.append(f"lineage_verify_enabled is false, so nothing was proven for {producer}.")
    elif not block["connections"]:
        problems.append(
            f"Lineage is UNPROVEN: {producer} sends to no backend. Put a host in the group marquez, or set "
            f"{variable}.connection. If none is wanted, set {variable}.enabled or lineage_verify_enabled to false."
        )
    else:
        covered = provable(block)
        for connection in (connection for connection in block["connections"] if connection not in covered):
            if connection["prove"]:
                problems.append(
                    f"Lineage is UNPROVEN for {producer} and {connection['name']}: with delivery: direct there is no "
                    "relay to ask, and it is no Marquez to read back. Use a relay, or give it prove: false."
                )
            else:
                notices.append(f"{connection['name']} has prove: false, so nothing was proven of it for {producer}.")
        return {"runs": bool(covered), "problems": problems, "notices": notices}
    return {"runs": False, "problems": problems, "notices": notices}


def stored(chosen: list[Connection]) -> Connection | None:
    """The one from which an Airflow's run is read back."""
    return next((connection for connection in chosen if connection["type"] == "marquez"), None)


def relays_to_ask(host: Host, chosen: list[Connection]) -> list[Document]:
    """With direct delivery, a relay on Airflow's host is another producer's."""
    relayed = lineage.of_airflow(host)["delivery"] == "relay"
    names, marquez = [connection["name"] for connection in chosen if relayed], stored(chosen)
    return [
        {
            "name": relay["name"],
            "url": relay["status_url"],
            "stored": bool(marquez and relay["name"] == marquez["name"]),
        }
        for relay in relays.on(host)
        if relay["name"] in names
    ]


def remote_relays(by_host: dict[str, list[Document]], chosen: list[Connection]) -> RemoteRelays:
    remote = {name: found for name, found in by_host.items() if found and len(by_host) > 1}
    return {
        "remote_relays": remote,
        "hops_to_check_again": _HOPS_AFTER_THE_RUN if remote else [],
        "read_back_is_enough": stored(chosen) is not None and len(chosen) == 1,
    }
