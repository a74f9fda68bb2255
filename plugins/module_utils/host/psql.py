"""Runs SQL as the superuser of a server on this host."""

from __future__ import annotations

from .task import run


def query(
    sql: str,
    failure: str | None = None,
    *,
    database: str = "postgres",
    port: int | None = None,
    container: str | None = None,
    superuser: str = "postgres",
) -> str:
    """The rows, one a line. Without ``failure``, an error gives none."""
    # As an argument, a database's name would be read as a connection string if it held "=".
    through = ["runuser", "-u", superuser, "--"]
    if container:
        through = ["docker", "exec", "--interactive", "--env", "PGDATABASE", container]
    command = [*through, "psql", "-XAtq", "-v", "ON_ERROR_STOP=1", "-U", superuser, *([f"-p{port}"] if port else [])]
    done = run(command, failure, stdin=sql, env={"PGDATABASE": database}, cwd="/")
    return "" if done.returncode else done.stdout.strip()


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
