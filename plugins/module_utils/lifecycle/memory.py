"""What a host holds: its installation, its versions, and where its DAGs and data come from.

It is read from the live files, so it cannot disagree with them. An uninstall, which deletes those, leaves a record.
"""

from __future__ import annotations

import json
import os
import re
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from ..host import files

_STATE = "var/lib/lineage-stack"
_RECORD = f"{_STATE}/held.json"
_UNITS = "etc/systemd/system"
_OUR_DAGS = ("dags/lineage_canary.", "dags/lineage_examples/")
_COMPONENTS = ("airflow", "marquez")


def recall(copies: str | None = None, root: Path = Path("/")) -> dict[str, Any]:
    """``copies`` is the folder in which other hosts' archives lie."""
    state = root / _STATE
    claimed = (state / "environment").exists()
    archives = (root / copies.lstrip("/")).glob("*/*.age") if copies and (root / "opt/lineage-agent").exists() else ()
    return {
        "installation": _text(state / "installation").strip() or None if claimed else None,
        "inventory": _json(state / "inventory.json") if claimed else None,
        **_held(root),
        "rolled_back": {name: (_json(state / f"rolled-back-{name}.json") or {}).get("version") for name in _COMPONENTS},
        "copies": sorted({path.name.partition("-")[0] for path in archives}),
    }


def keep(root: Path, forget_databases: bool) -> None:
    """Without its data, a component can come back in any version."""
    if forget_databases:
        (root / _RECORD).unlink(missing_ok=True)
        return
    held = {name: found and found | {"running": False} for name, found in _held(root).items()}
    if any(held.values()):
        files.write(root / _RECORD, json.dumps({"format": 1, **held}), 0o644)


def place(url: str) -> str:
    """A database's server and name, without the login."""
    parts = urlsplit(url.removeprefix("jdbc:"))
    return f"{parts.netloc.rpartition('@')[2]}{parts.path}"


def _held(root: Path) -> dict[str, Any]:
    record = _json(root / _RECORD) or {}
    return {"airflow": _airflow(root) or record.get("airflow"), "marquez": _marquez(root) or record.get("marquez")}


def _airflow(root: Path) -> dict[str, Any] | None:
    release, url = root / "opt/airflow/current", _text(root / "etc/airflow/secrets/sql_alchemy_conn")
    if not (url and release.is_symlink()):
        return None
    manifest = _json(root / "opt/airflow/code/current/.manifest.json") or {}
    dags = [name for name in manifest if re.fullmatch(r"dags/(.+\.(py|zip))?", name) and not name.startswith(_OUR_DAGS)]
    return {
        "versions": {"airflow_version": Path(os.readlink(release)).name.rpartition("-")[0]},
        "database": place(url),
        "dags": [name.removeprefix("dags/") or "those from git" for name in dags],
        "declared": _json(root / "etc/airflow/declared.json") or [],
        "running": (root / _UNITS / "airflow.target").exists(),
    }


def _marquez(root: Path) -> dict[str, Any] | None:
    url = re.search(r'(?m)^  url: (".*")$', _text(root / "etc/marquez/marquez.yml"))
    if not (url and (root / _STATE / "started/marquez.service").exists()):
        return None
    web, db = (_text(root / _UNITS / f"marquez-{part}.service") for part in ("web", "db"))
    images = {
        "marquez_image": (_json(root / _STATE / "marquez-image.json") or {}).get("name"),
        "marquez_web_image": _image(web),
        "marquez_db_image": _image(db),
    }
    database = place(json.loads(url[1]))
    if folder := re.search(r'--volume "?(.+)/postgres:/var/lib/postgresql/data', db):
        database = local_place(re.sub(r"([%$])\1", r"\1", folder[1]), database.rpartition("/")[2])
    return {"versions": {name: image for name, image in images.items() if image}, "database": database}


def local_place(folder: str, name: str) -> str:
    return f"{name} in {folder}"


def _image(unit: str) -> str | None:
    """It starts the last line of the command."""
    found = re.search(r"(?m)^ExecStart=(?:.*\\\n)+ +(\S+)", unit)
    return found[1] if found else None


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8") if path.is_file() else ""


def _json(path: Path) -> Any:
    return json.loads(_text(path) or "null")
