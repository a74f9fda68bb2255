"""Creates the tables that the examples' warehouse lacks."""

import re
from typing import Any

import psycopg

from lineage_agent.base.answer import serve
from lineage_agent.errors import AgentError

_MARK = "Created for the lineage examples"


def main(login: dict[str, Any], script: str, check_mode: bool) -> dict[str, Any]:
    tables = re.findall(r"^CREATE TABLE IF NOT EXISTS (\w+\.\w+)", script, re.MULTILINE)
    where = f"{login['dbname']} on {login['host']}:{login['port']}"
    try:
        connection = psycopg.connect(**login, connect_timeout=15)
    except psycopg.OperationalError as error:
        if check_mode:  # an earlier task would have created the database, or changed its password
            return _answer(tables, None)
        raise AgentError(f"Cannot open the database {where}. Check lineage_examples_database.\n{error}") from error
    try:
        with connection:
            return _fill(connection, tables, script, where, check_mode)
    except psycopg.Error as error:
        raise AgentError(f"Cannot create the tables in {where}. {login['user']} must own it.\n{error}") from error


def _fill(
    connection: psycopg.Connection[Any], tables: list[str], script: str, where: str, check_mode: bool
) -> dict[str, Any]:
    connection.execute("SELECT pg_advisory_xact_lock(hashtext('lineage_examples'))")
    found = _survey(connection, tables)
    # The examples empty their tables at each run.
    if foreign := [name for name, (_, comment) in found.items() if not (comment or "").startswith(_MARK)]:
        raise AgentError(
            f"{where} already has {', '.join(foreign)}, without the comment '{_MARK}'. "
            "The examples would overwrite such tables. Name another database in lineage_examples_database."
        )
    missing = [name for name in tables if name not in found]
    if missing and check_mode:
        return _answer(missing, None)
    if missing:
        connection.execute(script + "".join(f"\nCOMMENT ON TABLE {name} IS '{_MARK}';" for name in missing))
        found = _survey(connection, tables)
    return _answer(missing, " ".join(str(oid) for oid, _ in found.values()))


def _survey(connection: psycopg.Connection[Any], tables: list[str]) -> dict[str, tuple[int, str | None]]:
    query = """SELECT name, found::oid, obj_description(found, 'pg_class')
        FROM unnest(%s::text[]) AS name, to_regclass(name) AS found WHERE found IS NOT NULL ORDER BY name"""
    return {name: (oid, comment) for name, oid, comment in connection.execute(query, [tables])}


def _answer(created: list[str], identity: str | None) -> dict[str, Any]:
    diff = {"prepared": "\n".join(f"create the table {name}" for name in created)} if created else {}
    return {"changed": bool(created), "created": created, "identity": identity, "diff": diff}


if __name__ == "__main__":
    serve(main)
