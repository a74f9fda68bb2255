"""Whether a database that the inventory names has data, asked before anything is installed."""

from __future__ import annotations

import json
from functools import cache
from pathlib import Path
from typing import Any

from ..host import paths, platform, psql, systemd
from ..host.task import run

_TABLES = "SELECT tablename FROM pg_tables WHERE schemaname = 'public'"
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
    if database.get("folder"):
        if not Path(database["folder"], "postgres/PG_VERSION").exists():
            return False
        return True if remembered is None or remembered.startswith(f"{database['name']} in ") else None
    if database.get("login"):
        if remembered == database["place"]:
            return None
        request = json.dumps([database["login"], database["ca_cert"], _FILLED])
        answer = run([paths.AGENT_ENVIRONMENT / "bin/python", "-c", _ASK], stdin=request).stdout.strip()
        return {"t": True, "f": False}.get(answer)
    if not platform.postgresql_cluster():
        return False
    tables = local_tables(database["name"])
    return None if tables is None else not tables.isdisjoint(("dag_run", "lineage_events"))


@cache
def local_tables(name: str) -> frozenset[str] | None:
    """None if no server runs on this host."""
    if not systemd.is_active(platform.POSTGRESQL_UNITS):
        return None
    return frozenset(psql.query(_TABLES, database=name).splitlines())
