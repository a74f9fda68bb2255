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

from ..host import files, paths
from ..host.paths import under
from ..releases import dag_files

_COMPONENTS = ("airflow", "marquez")


def recall(copies: str | None = None, root: Path = paths.ROOT) -> dict[str, Any]:
    """``copies`` is the folder in which other hosts' archives lie."""
    claimed = under(root, paths.CLAIM).exists()
    archives = under(root, copies).glob("*/*.age") if copies and under(root, paths.AGENT).exists() else ()
    rolled_back = {name: _json(root, paths.STATE / f"rolled-back-{name}.json") for name in _COMPONENTS}
    return {
        "installation": _text(root, paths.INSTALLATION).strip() or None if claimed else None,
        "inventory": _json(root, paths.INVENTORY) or None if claimed else None,
        **_held(root),
        "rolled_back": {name: record.get("version") for name, record in rolled_back.items()},
        "copies": sorted({path.name.partition("-")[0] for path in archives}),
    }


def keep(root: Path, forget_databases: bool) -> None:
    """Without its data, a component can come back in any version."""
    if forget_databases:
        under(root, paths.HELD).unlink(missing_ok=True)
        return
    held = {name: found and found | {"running": False} for name, found in _held(root).items()}
    if any(held.values()):
        files.write(under(root, paths.HELD), json.dumps({"format": 1, **held}), 0o644)


def place(url: str) -> str:
    """A database's server and name, without the login."""
    parts = urlsplit(url.removeprefix("jdbc:"))
    return f"{parts.netloc.rpartition('@')[2]}{parts.path}"


def _held(root: Path) -> dict[str, Any]:
    record = _json(root, paths.HELD)
    return {"airflow": _airflow(root) or record.get("airflow"), "marquez": _marquez(root) or record.get("marquez")}


def _airflow(root: Path) -> dict[str, Any] | None:
    release, url = under(root, paths.AIRFLOW_RELEASE), _text(root, paths.AIRFLOW_SECRETS / "sql_alchemy_conn")
    if not (url and release.is_symlink()):
        return None
    manifest = _json(root, paths.AIRFLOW_CODE / paths.MANIFEST)
    dags = [name.removeprefix("dags/") for name in manifest if name.startswith("dags/")]
    return {
        "versions": {"airflow_version": Path(os.readlink(release)).name.rpartition("-")[0]},
        "database": place(url),
        "dags": [name or "those from git" for name in dags if not name or dag_files.is_users(name)],
        "declared": _json(root, paths.AIRFLOW_CONFIG / "declared.json") or [],
        "running": under(root, paths.AIRFLOW_TARGET).exists(),
    }


def _marquez(root: Path) -> dict[str, Any] | None:
    url = re.search(r'(?m)^  url: (".*")$', _text(root, paths.MARQUEZ_YML))
    if not (url and under(root, paths.STAMPS / "marquez.service").exists()):
        return None
    web, db = (_text(root, paths.UNITS / f"marquez-{part}.service") for part in ("web", "db"))
    images = {
        "marquez_image": _json(root, paths.MARQUEZ_IMAGE).get("name"),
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


def _text(root: Path, path: Path) -> str:
    return files.read(under(root, path))


def _json(root: Path, path: Path) -> Any:
    return files.read_json(under(root, path)) or {}
