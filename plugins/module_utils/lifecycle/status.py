"""Reads a host's state. A part that cannot be read is one row, and hides no other."""

from __future__ import annotations

import json
import re
import ssl
import textwrap
import time
from collections.abc import Callable, Iterator
from datetime import datetime
from itertools import groupby
from pathlib import Path
from typing import Any

from ..host import files, paths, platform, systemd
from ..host.paths import under
from ..host.task import TaskError, run
from ..host.text import printable
from . import monitor

Row = tuple[str, str, bool]  # a name, its value, and whether all is well

_DAY = 86400
_UNITS = (*systemd.OUR_UNITS, platform.POSTGRESQL_UNITS)
_TRIGGERS = (".timer", ".socket", ".path")
_UNITS_OF_ROLE = {
    "airflow": "airflow-",
    "marquez": "marquez.service",
    "gateway": "lineage-gateway.service",
    "postgresql": "postgresql@",
    "redis": "lineage-redis.service",
    "pgbouncer": "lineage-pgbouncer.service",
    "lineage_metrics": "lineage-metrics.service",
    "housekeeping": "lineage-housekeeping.timer",
    "lineage_monitor": "lineage-monitor-pulse.timer",
}
_CERTIFICATES = {"host": paths.HOST_CERTIFICATE, "private CA": paths.HOST_CA, "gateway": paths.GATEWAY_CERTIFICATE}
_WIDTH = 110
_NAME_WIDTH = 40


def report(roles: list[str], check_mode: bool, root: Path = paths.ROOT) -> dict[str, Any]:
    claim = under(root, paths.CLAIM)
    if not claim.exists():
        return {"changed": False, "deployed": False, "rows": [], "lines": ["NOT DEPLOYED: run site.yml."]}
    sections: dict[str, Callable[[], Iterator[Row]]] = {
        "Units": lambda: _units(roles),
        "Versions": lambda: _versions(root),
        "Relays": lambda: _relays(root),
        "Certificates": lambda: _certificates(root),
        "Backups": lambda: _backups(root),
        "Monitor": lambda: _monitor(root),
    }
    rows: list[dict[str, Any]] = []
    for section, read in sections.items():
        for name, value, ok in _guarded(read):
            rows.append({"section": section, "name": printable(name), "value": printable(value), "ok": ok})
    return {"changed": False, "deployed": True, "rows": rows, "lines": list(_table(claim.read_text().strip(), rows))}


def _guarded(read: Callable[[], Iterator[Row]]) -> Iterator[Row]:
    try:
        yield from read()
    except (TaskError, OSError, ValueError, LookupError, TypeError) as error:
        yield "cannot be read", str(error), False


def _table(environment: str, rows: list[dict[str, Any]]) -> Iterator[str]:
    faults = sum(not row["ok"] for row in rows)
    yield f"Environment {environment}: " + (f"NEEDS ATTENTION ({faults} marked with !)" if faults else "ok")
    width = max((len(row["name"]) for row in rows if len(row["name"]) <= _NAME_WIDTH), default=0)
    for section, members in groupby(rows, lambda row: row["section"]):
        yield section
        for row in members:
            start = f"{' ' if row['ok'] else '!'} {row['name']:<{width}}"
            if len(row["name"]) > width:
                yield start
                start = ""
            # A path stays whole, so that it can be copied.
            for part in textwrap.wrap(row["value"], _WIDTH - width - 4, break_long_words=False, break_on_hyphens=False):
                yield f"{start:<{width + 2}}  {part}"
                start = ""


def _units(roles: list[str]) -> Iterator[Row]:
    found = {*systemd.unit_files(_UNITS), *systemd.loaded(_UNITS)}
    names = sorted(name for name in found if name.endswith((".service", *_TRIGGERS)) and "@." not in name)
    states = systemd.show(names)
    for name in names:
        state, stem = states[name], name.rpartition(".")[0]
        if name.endswith(".service") and any(stem + trigger in states for trigger in _TRIGGERS):
            continue
        value, ok = f"{state['ActiveState']} ({state['SubState']})", state["ActiveState"] in systemd.RUNNING
        if name.endswith(_TRIGGERS) and states.get(f"{stem}.service", {}).get("ActiveState") == "failed":
            value, ok = f"{value}; its last run failed: journalctl -u {stem}", False
        yield name, value, ok
    for role in roles:
        if role in _UNITS_OF_ROLE and not any(name.startswith(_UNITS_OF_ROLE[role]) for name in names):
            yield role, "not deployed: run site.yml", False


def _versions(root: Path) -> Iterator[Row]:
    release, code = under(root, paths.AIRFLOW_RELEASE), under(root, paths.AIRFLOW_CODE)
    if release.is_symlink():
        yield "Airflow", release.resolve().name + ("" if release.exists() else " is missing"), release.exists()
    if code.is_symlink():
        source = json.loads((code / paths.MANIFEST).read_bytes()).get("dags/", "")
        commit = re.match(rf"{paths.AIRFLOW_GIT}/([0-9a-f]+)", source)
        yield "DAGs", f"commit {commit[1]}" if commit else f"from a folder, release {code.resolve().name}", True
    if followed := files.read_json(under(root, paths.FOLLOWER_STATUS)):
        outcome = followed["problem"] or "its last commit is live"
        age = _span(time.time() - followed["checked"])
        yield f"branch {followed['branch']}", f"{age} ago: {outcome}", not followed["problem"]
    # Asking a Docker engine that is stopped would start it.
    if under(root, paths.MARQUEZ_UNIT).exists() and systemd.is_active("docker.service"):
        command = ["docker", "ps", "--filter", "name=^marquez(-web|-db)?$", "--format", "{{.Names}} {{.Image}}"]
        for line in sorted(run(["timeout", "20", *command], "Docker does not answer:").stdout.splitlines()):
            name, image = line.split()
            yield name, image, True


def _relays(root: Path) -> Iterator[Row]:
    if not any(path.is_dir() for path in under(root, paths.SPOOLS).glob("*")):
        return
    done = run(["timeout", "60", under(root, paths.AGENT_COMMAND), "status", "--json"])
    if done.returncode not in (0, 1) or not done.stdout:  # 1 means that a spool needs attention
        raise TaskError(f"lineage-agent status ended with {done.returncode}: {done.stderr}")
    for spool in json.loads(done.stdout)["spools"]:
        if "backlog" in spool:
            age = f" (oldest {_span(spool['oldest_age_seconds'])})" if spool["backlog"] else ""
            counts = "delivered {delivered}, set aside {set_aside}, dropped {dropped}".format_map(spool)
            yield spool["name"], f"waiting {spool['backlog']}{age}, {counts}", True
        for problem in spool["problems"]:
            yield spool["name"], problem, False


def _certificates(root: Path) -> Iterator[Row]:
    for name, file in _CERTIFICATES.items():
        if under(root, file).exists():
            answer = run(["openssl", "x509", "-noout", "-enddate", "-in", under(root, file)], f"{file}:").stdout
            end = ssl.cert_time_to_seconds(answer.strip().removeprefix("notAfter="))
            left, day = end - time.time(), time.strftime("%Y-%m-%d", time.gmtime(end))
            yield name, f"expires {day}, in {_span(left)}" if left > 0 else f"expired {day}", left > 30 * _DAY


def _backups(root: Path) -> Iterator[Row]:
    records = paths.matching(root, paths.LAST_BACKUPS)
    if not records:
        yield "last backup", "none on this host", True
    for path in records:
        name = path.stem.removeprefix("last-backup-")
        try:
            record = json.loads(path.read_bytes())
            age = time.time() - datetime.fromisoformat(record["time"]).timestamp()
            yield name, f"{record['time']} ({_span(age)} ago), {record['path']}", True
        except (ValueError, LookupError, TypeError):
            yield name, f"{path} is damaged. The next backup writes it again.", False


def _monitor(root: Path) -> Iterator[Row]:
    if (results := monitor.results(root)) is None:
        return
    yield "checks", f"{sum(result['status'] == 'ok' for result in results)} of {len(results)} ok", True
    for result in results:
        if result["status"] != "ok":
            age = _span(time.time() - datetime.fromisoformat(result["checked_at"]).timestamp())
            yield result["name"], f"{result['status']}, {age} ago: {result['message']}", False


def _span(seconds: float) -> str:
    for unit, size in (("days", _DAY), ("h", 3600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{seconds // size:.0f} {unit}"
    return f"{max(seconds, 0):.0f} s"
