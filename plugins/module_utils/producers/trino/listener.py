"""Registers the OpenLineage listener on a Trino coordinator, or takes it away."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...host.files import MARK
from ...host.task import TaskError
from ...verify.clock import Deadline
from ...verify.errors import Hop
from ...verify.service import Service
from .. import properties, trust_store
from ..accounts import Account
from ..additions import Additions, File, Wanted, owners_text, wanted_from
from . import catalogs, server
from .server import Process, Trino

PREFIX = "openlineage-event-listener."
_FIRST_VERSION = 450
_NEWER_KEYS = {f"{PREFIX}job.name-format": 477}
_FILES = "event-listener.config-files"
_DEFAULT_FILE = "etc/event-listener.properties"
_HEADER = f"{MARK}. Set trino_lineage.\n"


def reconcile(state: str, listener: dict[str, Any] | None, service: dict[str, Any], check_mode: bool) -> dict[str, Any]:
    additions = Additions("trino_lineage")
    wanted, warnings = Wanted(), list[str]()
    naming = None
    result: dict[str, Any] = {"changed": False, "restarted": False, "restart_pending": False}
    if state != "absent" and listener is not None:
        trino = Trino.find(listener["place"])
        _require_plugin(trino, listener)
        wanted, warnings = _wanted(trino, listener, service["unit"]), _other_listeners(trino)
        if listener["servers"] is not None:
            naming = {key: listener[key] for key in ("address", "servers")} | {"namespace": _uri(trino, listener)}
    elif "server" in additions.notes:
        trino = Trino(Path(additions.notes["server"][0]), Path(additions.notes["server"][1]), 0)
    else:
        return result

    process = server.running(trino.etc)
    diffs = additions.apply(wanted, check_mode=True)
    earlier = started_with(additions, process)
    pending = process is not None and bool(diffs or earlier)
    if pending and service["restart"]:
        _require_restartable(trino, process, service)
    if state == "checked":
        return result
    if not check_mode:
        pending = _change(additions, wanted, trino, process, service)
    if pending and not service["restart"]:
        warnings.append(
            "Trino still runs with its earlier lineage settings, and until it restarts its events may be missing or "
            "lost. Restart it, or set trino_lineage.restart: true, which ends its running queries."
        )
    restarted = pending and service["restart"]
    # Only the relays read this, so it needs no restart.
    renamed, unclear = catalogs.reconcile(trino, naming, check_mode)
    diffs, warnings = diffs + renamed, warnings + unclear
    result |= {
        "changed": bool(diffs) or restarted,
        "restarted": restarted,
        "restart_pending": pending and not restarted,
    }
    return result | {"diff": diffs, "warnings": warnings}


def started_with(additions: Additions, process: Process | None) -> dict[str, Any] | None:
    """The additions that the running server has read, if they have changed since."""
    note = additions.notes.get("running")
    return dict(note["additions"]) if note and process and note["process"] == process.identity else None


def _change(
    additions: Additions, wanted: Wanted, trino: Trino, process: Process | None, service: Mapping[str, Any]
) -> bool:
    """Returns whether the running server had to restart. It has, if that is allowed."""
    earlier = started_with(additions, process)
    known_good = earlier or additions.snapshot()
    additions.notes.clear()
    additions.notes["server"] = [str(trino.home), str(trino.etc)]
    if process and (earlier or additions.apply(wanted, check_mode=True)):
        additions.notes["running"] = {"process": process.identity, "additions": known_good}
    changed = bool(additions.apply(wanted, check_mode=False))
    # Settings that were changed and then changed back need no restart.
    pending = process is not None and (changed if earlier is None else not _same(earlier, additions.snapshot()))
    failure = None
    if pending and service["restart"] and (failure := _restart(trino, service)):
        additions.undo()
        if earlier:
            additions.apply(wanted_from(earlier), check_mode=False)
    if not pending or service["restart"]:
        additions.notes.pop("running", None)
        if not any(additions.snapshot().values()):
            additions.notes.clear()
    additions.save()
    if failure:
        again = _restart(trino, service)
        outcome = f"Trino is DOWN with them too: {again}" if again else "Trino runs again."
        raise TaskError(f"Trino did not come back: {failure}\nIts old files are back. {outcome}")
    return pending


def _same(first: Mapping[str, Any], second: Mapping[str, Any]) -> bool:
    sources = [{name: parts[0] for name, parts in snapshot["files"].items()} for snapshot in (first, second)]
    return sources[0] == sources[1] and first["blocks"] == second["blocks"]


def _address(trino: Trino, service: Mapping[str, Any]) -> dict[str, Any]:
    return {"url": trino.url(service), "ca_cert": service["ca_cert"]}


def _restart(trino: Trino, service: Mapping[str, Any]) -> str | None:
    return server.restart(service["unit"], trino.etc, _address(trino, service), service["timeout"])


def _require_restartable(trino: Trino, process: Process | None, service: Mapping[str, Any]) -> None:
    """With a wrong address, a Trino that came back would be taken for dead and restarted twice."""
    server.require_unit(service["unit"], process)
    deadline = Deadline(min(service["timeout"], 60))
    client = Service("trino_lineage.client", _address(trino, service), Hop.TASK, deadline)
    if not deadline.until(lambda: server.has_started(client)):
        raise TaskError(
            f"Trino runs, but {client.url}/v1/info does not say that it is ready, so a restart could not be "
            "checked. Nothing was changed. Check trino_lineage.client.url and .ca_cert."
        )


def _require_plugin(trino: Trino, listener: Mapping[str, Any]) -> None:
    if trino.config.get("coordinator", "true").lower() == "false":
        raise TaskError(
            f"{trino.etc}/config.properties says coordinator=false, and only a coordinator sends lineage. "
            "Take this worker out of the group trino_coordinator."
        )
    if trino.version < _FIRST_VERSION:
        raise TaskError(
            f"{trino.home} is Trino {trino.version}, and the OpenLineage plugin works from Trino {_FIRST_VERSION}. "
            "Nothing was changed. Upgrade Trino, or set trino_lineage.enabled: false."
        )
    folders = [trino.path(name) for name in properties.items(trino.config.get("plugin.dir", "plugin"))]
    if not any(jar for folder in folders for jar in folder.glob("*/*trino-openlineage*.jar")):
        raise TaskError(
            f"Trino {trino.version} has no OpenLineage plugin in {', '.join(map(str, folders))}, and would not start "
            "with the listener. Nothing was changed. Add the folder plugin/openlineage of that release."
        )
    for key, version in _NEWER_KEYS.items():
        if trino.version < version and any(key in settings for settings in listener["files"]):
            raise TaskError(
                f"trino_lineage.overrides has {key}, with which Trino {trino.version} would not start. "
                f"Remove it, or upgrade to Trino {version}."
            )


def _registered(trino: Trino) -> list[str]:
    """Trino reads the default file only while no file is listed."""
    listed = properties.items(trino.config.get(_FILES, ""))
    return listed or ([_DEFAULT_FILE] if trino.path(_DEFAULT_FILE).exists() else [])


def _other_listeners(trino: Trino) -> list[str]:
    return [
        f"{name} is an OpenLineage listener too. It stays, so a backend that both name gets each event twice."
        for name in _registered(trino)
        if trino.read(trino.path(name)).get("event-listener.name") == "openlineage"
    ]


def _uri(trino: Trino, listener: Mapping[str, Any]) -> str:
    secure = trino.config.get("http-server.https.enabled", "").lower() == "true"
    return str(listener["dataset_uri"] or f"trino://{listener['address']}:{trino.port(secure)}")


def _wanted(trino: Trino, listener: Mapping[str, Any], unit: str) -> Wanted:
    process = server.running(trino.etc)
    account = server.unit_account(unit) or (process.account if process else Account.owning(trino.etc))
    wanted, uri = Wanted(), _uri(trino, listener)
    # One listener has one transport. Files are numbered, so that another connection behind a relay changes none.
    for number, settings in enumerate(listener["files"], 1):
        text = _HEADER + properties.render({"event-listener.name": "openlineage", f"{PREFIX}trino.uri": uri} | settings)
        secret = any(key.endswith(("api-key", "headers", "url-params")) for key in settings)
        path = trino.etc / f"lineage-stack-listener-{number}.properties"
        wanted.files[path] = File.text(text, account.gid if secret else None)
    names = dict.fromkeys([*_registered(trino), *map(str, wanted.files)])
    wanted.blocks[trino.etc / "config.properties"] = properties.render({_FILES: ",".join(names)})
    if listener["ca_certs"]:
        _add_trust_store(wanted, trino, listener, process, account)
    return wanted


def _add_trust_store(
    wanted: Wanted, trino: Trino, listener: Mapping[str, Any], process: Process | None, account: Account
) -> None:
    jvm_config, path = trino.etc / "jvm.config", trino.etc / trust_store.NAME
    options = [line.strip() for line in owners_text(jvm_config).splitlines()]
    java = trust_store.java_home(listener["java_home"] or (process.java_home if process else None), "trino_lineage")
    wanted.files[path] = trust_store.extended(java, options, listener["ca_certs"], account)
    wanted.blocks[jvm_config] = f"{trust_store.OPTION}={path}\n"
