"""Whether a database that the inventory names has data, asked before anything is installed."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from ..host import agent, systemd
from ..host.task import run

_FILLED = "SELECT to_regclass('dag_run') IS NOT NULL OR to_regclass('lineage_events') IS NOT NULL"
# The agent's environment has had a driver since the first release, so this also runs before the agent is renewed.
_ASK = """
import json, sys, tempfile, psycopg
login, ca_cert, query = json.load(sys.stdin)
with tempfile.NamedTemporaryFile("w", buffering=1) as trust:
    print(ca_cert, file=trust)
    with psycopg.connect(**login | ({"sslrootcert": trust.name} if ca_cert else {}), connect_timeout=10) as database:
        print("t" if database.execute(query).fetchone()[0] else "f")
"""


def is_filled(database: dict[str, Any], remembered: str | None) -> bool | None:
    """None means that it cannot be told. A server that the host has used all along is not asked."""
    if "folder" in database:
        if not Path(database["folder"], "postgres/PG_VERSION").exists():
            return False
        return True if remembered is None or remembered.startswith(f"{database['name']} in ") else None
    if "login" in database:
        if remembered == database["place"]:
            return None
        request = json.dumps([database["login"], database["ca_cert"], _FILLED])
        answer = run([agent.ENVIRONMENT / "bin/python", "-c", _ASK], stdin=request).stdout.strip()
        return {"t": True, "f": False}.get(answer)
    if not any(Path("/etc/postgresql").glob("*/main")):
        return False
    if not systemd.is_active("postgresql@*"):
        return None
    return ask_local(database["name"], _FILLED) == "t"


def ask_local(name: str, query: str) -> str:
    command = ["runuser", "-u", "postgres", "--", "psql", "-XAtc", query]
    return run(command, env={"PGDATABASE": name}, cwd="/").stdout.strip()
