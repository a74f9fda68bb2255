"""Runs a script on one of the stack's own databases."""

from typing import Any

from lineage_agent.base import postgres

_LIMITS = "SET LOCAL statement_timeout = '30s'; SET LOCAL lock_timeout = '5s';"


class Server:
    def __init__(self, access: postgres.Access) -> None:
        self._access = access

    def ask(self, script: str) -> Any:
        """Runs in one transaction. Only the last statement returns a row, which holds one JSON value."""
        with postgres.plain_errors(), postgres.connect(self._access, "lineage-monitor") as connection:
            cursor = connection.execute(f"{_LIMITS} {script};".encode())
            while cursor.nextset():
                pass
            return cursor.fetchall()[0][0]


def literal(text: str) -> str:
    """In hex, text means the same to the driver and to psql, whatever their settings."""
    return f"convert_from(decode('{text.encode().hex()}', 'hex'), 'UTF8')"
