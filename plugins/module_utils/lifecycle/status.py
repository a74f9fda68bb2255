"""Reads a host's state. A part that cannot be read is one row, and hides no other."""

from __future__ import annotations

import json
import re
import ssl
import time
from collections.abc import Callable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from ..host import systemd
from ..host.task import TaskError, run

Row = tuple[str, str, bool]  # a name, its value, and whether all is well

_DAY = 86400
_UNITS = ("airflow*", "marquez*", "lineage-*", "postgresql@*")
_TRIGGERS = (".timer", ".socket", ".path")
_UNITS_OF_ROLE = {
    "airflow": "airflow-",
    "marquez": "marquez.service",
    "gateway": "lineage-gateway.service",
    "postgresql": "postgresql@",
    "redis": "lineage-redis.service",
    "housekeeping": "lineage-housekeeping.timer",
    "lineage_monitor": "lineage-monitor-pulse.timer",
}
_CERTIFICATES = {
    "host": "etc/lineage-stack/tls/host.pem",
    "private CA": "etc/lineage-stack/tls/ca.pem",
    "gateway": "etc/lineage-gateway/site.pem",
}
_STATE = "var/lib/lineage-stack"


def report(roles: list[str], check_mode: bool, root: Path = Path("/")) -> dict[str, Any]:
    if not (root / _STATE / "environment").exists():
        return {"changed": False, "deployed": False, "rows": [], "text": "NOT DEPLOYED: run site.yml."}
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
            rows.append({"section": section, "name": _printable(name), "value": _printable(value), "ok": ok})
    environment = (root / _STATE / "environment").read_text().strip()
    return {"changed": False, "deployed": True, "rows": rows, "text": _text(environment, rows)}


def _guarded(read: Callable[[], Iterator[Row]]) -> Iterator[Row]:
    try:
        yield from read()
    except (TaskError, OSError, ValueError, LookupError, TypeError) as error:
        yield "cannot be read", str(error), False


def _printable(text: str) -> str:
    """Producers can write to a spool, and must not get to steer the terminal."""
    return "".join(character if character.isprintable() else "?" for character in " ".join(text.split()))


def _text(environment: str, rows: list[dict[str, Any]]) -> str:
    faults = sum(not row["ok"] for row in rows)
    lines = [f"Environment {environment}: " + (f"NEEDS ATTENTION ({faults} marked with !)" if faults else "ok")]
    width = max(len(row["name"]) for row in rows)
    for section in dict.fromkeys(row["section"] for row in rows):
        lines.append(section)
        for row in (row for row in rows if row["section"] == section):
            lines.append(f"{' ' if row['ok'] else '!'} {row['name']:<{width}}  {row['value']}".rstrip())
    return "\n".join(lines)


def _units(roles: list[str]) -> Iterator[Row]:
    loaded = run(["systemctl", "list-units", "--all", "--no-legend", "--plain", "--", *_UNITS]).stdout.splitlines()
    found = {*systemd.unit_files(_UNITS), *(line.split()[0] for line in loaded if line.split()[1:2] == ["loaded"])}
    names = sorted(name for name in found if name.endswith((".service", *_TRIGGERS)) and "@." not in name)
    states = systemd.show(names)
    for name in names:
        state, stem = states[name], name.rpartition(".")[0]
        if name.endswith(".service") and any(stem + trigger in states for trigger in _TRIGGERS):
            continue
        value, ok = f"{state['ActiveState']} ({state['SubState']})", state["ActiveState"] in ("active", "reloading")
        if name.endswith(_TRIGGERS) and states.get(f"{stem}.service", {}).get("ActiveState") == "failed":
            value, ok = f"{value}; its last run failed: journalctl -u {stem}", False
        yield name, value, ok
    for role in roles:
        if role in _UNITS_OF_ROLE and not any(name.startswith(_UNITS_OF_ROLE[role]) for name in names):
            yield role, "not deployed: run site.yml", False


def _versions(root: Path) -> Iterator[Row]:
    release, code = root / "opt/airflow/current", root / "opt/airflow/code/current"
    if release.is_symlink():
        yield "Airflow", release.resolve().name + ("" if release.exists() else " is missing"), release.exists()
    if code.is_symlink():
        source = json.loads((code / ".manifest.json").read_bytes()).get("dags/", "")
        commit = re.match(r"/opt/airflow/git/([0-9a-f]+)", source)
        yield "DAGs", f"commit {commit[1]}" if commit else f"from a folder, release {code.resolve().name}", True
    # Asking a Docker engine that is stopped would start it.
    if (root / "etc/systemd/system/marquez.service").exists() and systemd.is_active("docker.service"):
        command = ["docker", "ps", "--filter", "name=^marquez(-web|-db)?$", "--format", "{{.Names}} {{.Image}}"]
        for line in sorted(run(["timeout", "20", *command], "Docker does not answer:").stdout.splitlines()):
            name, image = line.split()
            yield name, image, True


def _relays(root: Path) -> Iterator[Row]:
    if not any(path.is_dir() for path in (root / "var/spool/lineage").glob("*")):
        return
    done = run(["timeout", "60", root / "usr/local/bin/lineage-agent", "status", "--json"])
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
        if (root / file).exists():
            answer = run(["openssl", "x509", "-noout", "-enddate", "-in", root / file], f"/{file}:").stdout
            end = ssl.cert_time_to_seconds(answer.strip().removeprefix("notAfter="))
            left, day = end - time.time(), time.strftime("%Y-%m-%d", time.gmtime(end))
            yield name, f"expires {day}, in {_span(left)}" if left > 0 else f"expired {day}", left > 30 * _DAY


def _backups(root: Path) -> Iterator[Row]:
    records = sorted((root / _STATE).glob("last-backup-*.json"))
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
    board = root / "var/lib/lineage-monitor/board/latest.json"
    if not (board.exists() and (root / "etc/lineage-stack/monitor.json").exists()):
        return
    results = json.loads(board.read_bytes())["results"]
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
