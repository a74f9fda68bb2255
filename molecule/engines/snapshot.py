#!/usr/bin/python3
"""Prints what must be the same after lineage is switched off: packages, checksums, accounts and Airflow's DAGs."""

import hashlib
import json
import os
import sqlite3
from importlib import metadata
from pathlib import Path

ROOT = Path("/srv/airflow")
# Airflow writes to these as it runs.
LIVE = ("home/logs", "home/airflow.db")


def is_bytecode_of_a_source(path):
    if path.name == "__pycache__":
        return any(path.parent.glob("*.py"))
    return path.parent.name == "__pycache__" and (path.parents[1] / f"{path.name.split('.cpython')[0]}.py").exists()


def describe(path):
    found = path.lstat()
    content = os.readlink(path).encode() if path.is_symlink() else path.read_bytes() if path.is_file() else b""
    return f"{found.st_mode:o} {found.st_uid}:{found.st_gid} {hashlib.sha256(content).hexdigest()}"


paths = [
    *ROOT.rglob("*"),
    *Path("/etc/systemd/system").rglob("*"),
    *Path("/etc").glob("lineage*"),
    Path("/etc/default/airflow"),
    *Path("/usr/local/share/ca-certificates").glob("*"),
]
live = tuple(str(ROOT / name) for name in LIVE)
sites = list(map(str, ROOT.glob("venv/lib/*/site-packages")))
database = sqlite3.connect(f"file:{ROOT}/home/airflow.db?mode=ro", uri=True, timeout=30)
state = {
    "packages": {found.name: found.version for found in metadata.distributions(path=sites)},
    "files": {str(p): describe(p) for p in paths if not (str(p).startswith(live) or is_bytecode_of_a_source(p))},
    "accounts": [
        line
        for name in ("passwd", "group")
        for line in Path("/etc", name).read_text().splitlines()
        if "flow" in line or "lineage" in line
    ],
    "canary": [
        *(row[0] for row in database.execute("SELECT dag_id FROM dag WHERE dag_id LIKE '%canary%'")),
        *map(str, ROOT.glob("home/logs/**/*canary*")),
    ],
}
print(json.dumps(state, indent=0, sort_keys=True))
