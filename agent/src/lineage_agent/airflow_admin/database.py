"""Decides whether the metadata database needs a migration or a new key, and does that."""

import hashlib
import re
import subprocess
import sys
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from typing import Any

import psycopg
from psycopg import sql

from lineage_agent.airflow_admin import store
from lineage_agent.airflow_admin.store import STATE_TABLE, record
from lineage_agent.base.answer import serve
from lineage_agent.errors import AgentError

_SCHEMA_OWNERS = ("apache-airflow", "apache-airflow-providers-fab", "apache-airflow-providers-edge3")


def main(
    metadata: dict[str, Any], canary: dict[str, Any], fernet_keys: list[str], state: str, adopt: bool, check_mode: bool
) -> dict[str, Any]:
    try:
        database = store.connect(metadata)
    except AgentError:
        if check_mode:  # an earlier task would have created it, or changed its password
            return {"changed": False, "plan": "unknown", "rekey": False}
        raise
    with database:
        if state == "reached":  # through PgBouncer, which would keep the lock below
            database.execute("SELECT")
            return {"changed": False, "plan": "unknown", "rekey": False}
        # A migration that a killed play left running ends first.
        database.execute("SELECT pg_advisory_lock(hashtext(%s))", [STATE_TABLE])
        found = _inspect(database, metadata["dbname"], fernet_keys, adopt)
        found["current"] = found["plan"] == "none" and _exists(database, canary["dbname"])
        if state == "migrated":
            changed = _create_canary(database, canary["dbname"], check_mode) or found["plan"] != "none"
            if found["plan"] != "none" and not check_mode:
                _migrate(database, found, fernet_keys[0])
            return found | {"changed": changed}
        if state == "rekeyed" and found["rekey"] and not check_mode:
            _airflow("rotate-fernet-key")
            record(database, key=_fingerprint(fernet_keys[0]))
        return found | {"changed": state == "rekeyed" and found["rekey"]}


def _inspect(database: store.Connection, name: str, keys: list[str], adopt: bool) -> dict[str, Any]:
    tables, recorded = store.tables(database), store.recorded(database)
    foreign = bool(tables) and STATE_TABLE not in tables
    if foreign and not (adopt and "dag_run" in tables):
        raise AgentError(
            f"The database {name} has tables that this collection did not create. Give it an empty database, or, if "
            "these are Airflow's, set airflow_adopt: true with their airflow_fernet_key."
        )
    if {"connection", "variable"} <= tables:
        secrets = store.Secrets(keys)
        store.connections(database, secrets)
        store.variables(database, secrets)
    wanted = version("apache-airflow")
    # A migration that began may have gone through, so the version that began it counts too.
    latest = recorded.get("migrating") or recorded.get("version")
    if latest and _numbers(latest) > _numbers(wanted):
        raise AgentError(
            f"airflow_version is {wanted}, but the database belongs to {latest}, and an older Airflow cannot open it. "
            f"Set airflow_version: {latest} again, or run rollback.yml to return to the dump from before the upgrade."
        )
    if recorded.get("schema") == _schema() and not recorded.get("migrating"):
        plan = "none"
    else:
        plan = "upgrade" if foreign or recorded.get("schema") else "install"
    return {
        "plan": plan,
        "version": recorded.get("version"),
        "resumed": bool(recorded.get("migrating")),
        "adopted": foreign,
        "rekey": recorded.get("key", _fingerprint(keys[0])) != _fingerprint(keys[0]),
    }


def _migrate(database: store.Connection, found: dict[str, Any], key: str) -> None:
    with database.transaction():
        database.execute(f"CREATE TABLE IF NOT EXISTS {STATE_TABLE} (name text PRIMARY KEY, value text NOT NULL)")
        record(database, migrating=version("apache-airflow"), **({"schema": "adopted"} if found["adopted"] else {}))
    _airflow("db", "migrate")
    with database.transaction():
        record(database, version=version("apache-airflow"), schema=_schema(), migrating="")
        if not found["rekey"]:
            record(database, key=_fingerprint(key))


def _exists(database: store.Connection, name: str) -> bool:
    return bool(database.execute("SELECT FROM pg_database WHERE datname = %s", [name]).rowcount)


def _create_canary(database: store.Connection, name: str, check_mode: bool) -> bool:
    if _exists(database, name):
        return False
    try:
        if not check_mode:
            database.execute(sql.SQL("CREATE DATABASE {}").format(sql.Identifier(name)))
    except psycopg.errors.InsufficientPrivilege as error:
        raise AgentError(
            f"The canary needs a database of its own, and {database.info.user} may not create one. "
            f'Run on the server: CREATE DATABASE "{name}" OWNER "{database.info.user}";'
        ) from error
    return True


def _schema() -> str:
    found = []
    for package in _SCHEMA_OWNERS:
        with suppress(PackageNotFoundError):
            found.append(f"{package}=={version(package)}")
    return " ".join(found)


def _numbers(text: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", text)[:3]]


def _fingerprint(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()[:16]


def _airflow(*arguments: str) -> None:
    command = [sys.executable, "-P", "-m", "lineage_agent.airflow_admin.launch", *arguments]
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if done.returncode:
        raise AgentError("\n".join([f"airflow {' '.join(arguments)} failed:", *done.stdout.splitlines()[-25:]]))


if __name__ == "__main__":
    serve(main)
