"""Holds an inventory against what its hosts remember. A play acts on what an inventory says, never on its silence."""

import os
import secrets
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, TypedDict

from ....module_utils.host import platform
from ....module_utils.lifecycle.memory import local_place
from ....module_utils.releases import dag_files
from ...inventory import addresses
from ...inventory.hosts import Host, Stack
from ...model import components, databases
from ...model.role import Document
from ..airflow import code, release


class Held(TypedDict, total=False):
    versions: dict[str, str]
    database: str
    dags: list[str]
    declared: list[str]
    running: bool


class Memory(TypedDict, total=False):
    installation: str | None
    inventory: dict[str, str] | None
    airflow: Held | None
    marquez: Held | None
    rolled_back: dict[str, str | None]
    copies: list[str]
    filled: dict[str, bool | None]
    machine: str


Memories = dict[str, Memory]  # by host

_NAMELESS = ("hosts", "inventory", "inventories", "environments", "ansible", "main")
_NAMES_SHOWN = 5


def anchors(stack: Stack) -> list[str]:
    """The hosts whose memory speaks for the installation, also when --limit leaves them out."""
    return [*stack.topology.schedulers[:1], *stack.topology.marquez[:1]]


def is_named(host: Host) -> bool:
    return bool(host["stack_environment"]) or host.environment != "default"


def signature(host: Host) -> dict[str, str]:
    """What tells an inventory without a name from another, and is the same in every clone."""
    file = Path(host.raw.get("inventory_file") or "hosts")
    personal = host.folder == Path.home() or (host.folder / ".git").exists()
    words = [file.stem] if personal else [host.folder.name, file.stem]
    return {"host": host.name, "file": "/".join(word for word in words if word not in _NAMELESS)}


def probes(host: Host) -> list[Document]:
    """How a secrets host can tell whether a database has data."""
    found = []
    for component in components.kept(host):
        db = components.database(host, component)
        probe: Document = {"component": component, "name": db["name"], "place": _place(host, component)}
        if db["external"]:
            login = databases.login(db, databases.tls(db, platform.TRUST_STORE), components.password(host, component))
            probe |= {"login": login, "ca_cert": db["ca_cert"]}
        elif component == "marquez":
            probe["folder"] = host["marquez_data_dir"]
        found.append(probe)
    return found


def installed(stack: Stack, memories: Memories) -> dict[str, str]:
    """The versions that stand in for unset variables."""
    held = (_held(stack, memories, component) for component in components.NAMES)
    return {name: version for found in held for name, version in found.get("versions", {}).items()}


def identity(host: Host, memories: Memories, restoring: bool) -> str | None:
    """None while a host that may know it is away, or an archive may bring it."""
    if ids := _ids(host.stack, memories):
        return next(iter(ids.values()))
    return None if restoring or not set(anchors(host.stack)) <= set(memories) else secrets.token_hex(8)


def refuse_strangers(host: Host, memories: Memories) -> None:
    if "other_installation" in host["stack_allow"]:
        return
    ids = _ids(host.stack, memories)
    first = next(iter(ids), "")
    found = [_other_inventory(host.stack.host(name), memory["inventory"]) for name, memory in memories.items()]
    found += [
        f"{name} belongs to another installation than {first}. Check its address in the inventory."
        for name in ids
        if ids[name] != ids[first]
    ]
    for message in filter(None, found):
        _refuse(host, f"{message} To go on would take the host over.", "other_installation")


def _ids(stack: Stack, memories: Memories) -> dict[str, str]:
    """By host, and those of the anchors first."""
    names = (name for name in (*anchors(stack), *memories) if name in memories)
    return {name: known for name in names if (known := memories[name]["installation"])}


def refuse_losses(host: Host, memories: Memories, restoring: bool) -> None:
    for word, message in _losses(host, memories, restoring):
        if word not in host["stack_allow"]:
            _refuse(host, message, word)
    if host.stack.topology.airflow:
        scheduler = host.stack.topology.first_scheduler
        for variable in _held(host.stack, memories, "airflow").get("declared", ()):
            if variable not in scheduler.raw:
                empty = "{}" if variable == "airflow_variables" else "[]"
                host.stack.fault(
                    f"{variable} is unset, and Airflow has what it last declared. Check that its vars file is found. "
                    f"To delete all of that, write {variable}: {empty}."
                )


def _refuse(host: Host, message: str, word: str) -> None:
    host.stack.fault(f"{message} To allow it, add -e stack_allow={word}.")


def _losses(host: Host, memories: Memories, restoring: bool) -> Iterator[tuple[str, str]]:
    if message := _lost_dags(host.stack, memories):
        yield "no_dags", message
    for component in components.NAMES:
        if name := components.secrets_host(host, component):
            if not restoring and (message := _lost_data(host.stack.host(name), component, memories)):
                yield "empty_database", message
            if message := _repeated_upgrade(host.stack.host(name), component, memories):
                yield "upgrade_again", message


def _other_inventory(host: Host, last: dict[str, str] | None) -> str | None:
    if not last or is_named(host):
        return None
    this = signature(host)
    if differing := [key for key in this if this[key] and last[key] and this[key] != last[key]]:
        what = "as the host" if differing[0] == "host" else "from the inventory"
        return (
            f"{host.name} was deployed {what} {last[differing[0]]}, and this is {this[differing[0]]}. If this is the "
            "same installation, set stack_environment: default."
        )
    return None


def _lost_dags(stack: Stack, memories: Memories) -> str | None:
    if not stack.topology.airflow:
        running = [name for name, memory in memories.items() if (memory["airflow"] or {}).get("running")]
        return (
            f"{running[0]} runs Airflow, and the inventory has none. To go on would stop it, and every DAG with it."
            if running
            else None
        )
    live, scheduler = _held(stack, memories, "airflow").get("dags"), stack.topology.first_scheduler
    folder = code.dag_folder(scheduler)
    if not live or scheduler["airflow_dags"]["git"] or (folder and _has_dags(Path(folder))):
        return None
    cause = f"{folder} has no DAG" if folder else "airflow_dags is unset"
    more = f" and {len(live) - _NAMES_SHOWN} more" if len(live) > _NAMES_SHOWN else ""
    return (
        f"{cause}, so every DAG would be removed: {', '.join(live[:_NAMES_SHOWN])}{more}. "
        "Check that the vars file is found: its name ends in .yml, and its group has the hosts."
    )


def _has_dags(folder: Path) -> bool:
    # Unlike rglob, this follows links, as the release does.
    names = (Path(place, name) for place, _, files in os.walk(folder, followlinks=True) for name in files)
    return any(dag_files.is_users(str(name.relative_to(folder))) for name in names)


def _lost_data(host: Host, component: str, memories: Memories) -> str | None:
    before, now = _held(host.stack, memories, component).get("database"), _place(host, component)
    filled = memories.get(host.name, {}).get("filled", {}).get(component)
    title = component.title()
    variables = "airflow_database and the group airflow_db" if component == "airflow" else "marquez_database"
    variables += " and marquez_data_dir" if component == "marquez" else ""
    if before and before != now and not filled:
        state = "is empty" if filled is False else "cannot be read, and may be empty"
        return (
            f"{title}'s data is in the database {before}. The inventory names {now}, which {state}. "
            f"Check {variables}, or move the data with restore.yml. To go on would start without that history."
        )
    holder = next((name for name, memory in memories.items() if component in memory["copies"]), None)
    if filled is False and (before or holder):
        source = f"{holder} has a copy: run restore.yml -e restore_{component}=peer" if holder else "Run restore.yml"
        return (
            f"{title}'s database on {host.name}, {now}, has lost its data. Check that its disk is mounted. "
            f"{source}. To go on would start with an empty one."
        )
    return None


def _repeated_upgrade(host: Host, component: str, memories: Memories) -> str | None:
    variable = components.VERSION_VARIABLES[component]
    left = memories.get(host.name, {}).get("rolled_back", {}).get(component)
    running = installed(host.stack, memories).get(variable)
    if not (left and running and components.owner(host, component).is_set(variable)) or left == running:
        return None
    if left != (release.version(host) if component == "airflow" else host[variable]):
        return None
    return f"{variable} is {left}, which was rolled back. Set it to {running}. To go on would upgrade again."


def _held(stack: Stack, memories: Memories, component: str) -> Held:
    """A host that has left the component still has its old files, and is not asked."""
    hosts = [*stack.topology.schedulers, *stack.topology.airflow] if component == "airflow" else stack.topology.marquez
    key: Literal["airflow", "marquez"] = "airflow" if component == "airflow" else "marquez"
    return next((held for name in hosts if (held := memories.get(name, {}).get(key))), Held())


def _place(host: Host, component: str) -> str:
    block = components.database(host, component)
    if component == "marquez" and not block["external"]:
        return local_place(host["marquez_data_dir"].rstrip("/"), block["name"])
    return f"{addresses.bracketed(block['host'])}:{block['port']}/{block['name']}"
