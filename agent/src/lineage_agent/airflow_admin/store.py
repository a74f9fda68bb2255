"""Reads Airflow's tables without loading Airflow, which takes seconds."""

from typing import Any

import psycopg
from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from psycopg.rows import dict_row

from lineage_agent.base import paths
from lineage_agent.errors import AgentError

# The record lives in the database, so that a dump, a restore and every host all agree with it.
STATE_TABLE = "lineage_stack_state"
Connection = psycopg.Connection[dict[str, Any]]


def connect(login: dict[str, Any]) -> Connection:
    try:
        return psycopg.connect(**login, connect_timeout=15, autocommit=True, row_factory=dict_row)
    except psycopg.OperationalError as error:
        where = f"{login['dbname']} on {login['host']}:{login['port']}"
        raise AgentError(f"Cannot open the database {where}. Check airflow_database.\n{error}") from error


def connect_live() -> Connection:
    """To the database of the Airflow that is live on this host."""
    address = (paths.AIRFLOW_SECRETS / "sql_alchemy_conn").read_text().strip().replace("+psycopg2", "", 1)
    return connect(psycopg.conninfo.conninfo_to_dict(address))


def tables(database: Connection) -> set[str]:
    rows = database.execute("SELECT tablename FROM pg_tables WHERE schemaname = ANY(current_schemas(false))")
    return {row["tablename"] for row in rows}


def recorded(database: Connection) -> dict[str, str]:
    rows = database.execute(f"TABLE {STATE_TABLE}") if STATE_TABLE in tables(database) else ()
    return {row["name"]: row["value"] for row in rows}


def record(database: Connection, **values: str) -> None:
    statement = f"INSERT INTO {STATE_TABLE} VALUES (%s, %s) ON CONFLICT (name) DO UPDATE SET value = excluded.value"
    database.cursor().executemany(statement, values.items())


class Secrets:
    def __init__(self, keys: list[str]) -> None:
        self._fernet = MultiFernet([Fernet(key) for key in keys])

    def encrypted(self, value: str) -> str:
        return self._fernet.encrypt(value.encode()).decode()

    def plain(self, value: str | None, encrypted: bool | None) -> str | None:
        if not (value and encrypted):
            return value
        try:
            return self._fernet.decrypt(value.encode()).decode()
        except InvalidToken:
            raise AgentError(
                "The Fernet key does not open the connections and variables in Airflow's database. "
                "Set airflow_fernet_key to the key that they were stored with."
            ) from None


def connections(database: Connection, secrets: Secrets) -> dict[str, dict[str, Any]]:
    return {
        row["conn_id"]: {
            "type": row["conn_type"],
            **{key: row[key] for key in ("host", "port", "schema", "login", "description")},
            "password": secrets.plain(row["password"], row["is_encrypted"]),
            "extra": secrets.plain(row["extra"], row["is_extra_encrypted"]),
        }
        for row in database.execute("SELECT * FROM connection")
    }


def variables(database: Connection, secrets: Secrets) -> dict[str, str]:
    rows = database.execute("SELECT key, val, is_encrypted FROM variable")
    return {row["key"]: secrets.plain(row["val"], row["is_encrypted"]) or "" for row in rows}
