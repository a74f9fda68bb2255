"""Writes users, connections, variables and pools into Airflow's tables. Its own models take seconds to import."""

import json
import os
from datetime import datetime
from pathlib import Path
from typing import Any

from werkzeug.security import generate_password_hash

from lineage_agent.airflow_admin.store import Connection, Secrets
from lineage_agent.errors import AgentError

Fields = dict[str, Any]

_TABLES = {
    "users": ("ab_user", "username"),
    "connections": ("connection", "conn_id"),
    "variables": ("variable", "key"),
    "pools": ("slot_pool", "pool"),
}
_BUILT_IN_ROLES = ["Admin", "Public", "Viewer", "User", "Op"]
# Who made or changed another user, and in Airflow 2 who wrote a note. Those stay, without their author.
_MENTIONS = """
SELECT conrelid::regclass::text AS relation, quote_ident(attname) AS column FROM pg_constraint
JOIN pg_attribute ON attrelid = conrelid AND attnum = conkey[1]
WHERE confrelid = 'ab_user'::regclass AND confdeltype = 'a' AND NOT attnotnull"""
_USER = "(SELECT id FROM ab_user WHERE username = %s)"


def provide_roles(database: Connection, users: dict[str, list[str]]) -> None:
    """`users` has each one's roles. No role exists before a webserver has started."""
    wanted, roles = {role for own in users.values() for role in own}, _roles(database)
    if not roles and wanted.issubset(_BUILT_IN_ROLES) and _webserver_grants_permissions():
        # Without these actions, the webserver and the DAGs' parser would both try to create them.
        for table, names in (("ab_role", _BUILT_IN_ROLES), ("ab_permission", ["can_read", "can_edit", "can_delete"])):
            rows = f"SELECT nextval('{table}_id_seq'), unnest(%s::text[]) ON CONFLICT DO NOTHING"
            database.execute(f"INSERT INTO {table} (id, name) {rows}", [names])
    elif not wanted.issubset(roles):
        from airflow.providers.fab.auth_manager.cli_commands.utils import get_application_builder

        with get_application_builder() as builder:
            builder.sm.sync_roles()
    roles = _roles(database)
    for name, own in users.items():
        if unknown := [role for role in own if role not in roles]:
            raise AgentError(f"airflow_users gives {name} the role {unknown[0]}. The roles are: {', '.join(roles)}.")


def _roles(database: Connection) -> list[str]:
    return [row["name"] for row in database.execute("SELECT name FROM ab_role ORDER BY id")]


def _webserver_grants_permissions() -> bool:
    """It gives the built-in roles theirs as it starts, unless this option is off."""
    file = os.environ.get("AIRFLOW_CONFIG")
    return "update_fab_perms" not in " ".join([*os.environ, Path(file).read_text() if file else ""]).lower()


def write(
    database: Connection, secrets: Secrets, kind: str, name: str, before: Fields | None, after: Fields | None
) -> None:
    table, key = _TABLES[kind]
    if kind == "users":
        database.execute(f"DELETE FROM ab_user_role WHERE user_id = {_USER}", [name])
    if after is None:
        for row in database.execute(_MENTIONS).fetchall() if kind == "users" else ():
            database.execute("UPDATE {relation} SET {column} = NULL WHERE {column} = ".format(**row) + _USER, [name])
        database.execute(f"DELETE FROM {table} WHERE {key} = %s", [name])
        return
    row = {key: name} | _columns(secrets, kind, before, after)
    columns, values = ", ".join(row), ", ".join(f"%({column})s" for column in row)
    if before:
        database.execute(f"UPDATE {table} SET ({columns}) = ({values}) WHERE {key} = %({key})s", row)
    else:
        database.execute(f"INSERT INTO {table} (id, {columns}) VALUES (nextval('{table}_id_seq'), {values})", row)
    if kind == "users":
        grants = f"SELECT nextval('ab_user_role_id_seq'), {_USER}, id FROM ab_role WHERE name = ANY(%s)"
        database.execute(f"INSERT INTO ab_user_role (id, user_id, role_id) {grants}", [name, after["roles"]])


def _columns(secrets: Secrets, kind: str, before: Fields | None, after: Fields) -> Fields:
    if kind == "pools":
        return after
    if kind == "variables":
        return {"val": secrets.encrypted(after["value"]), "is_encrypted": True}
    if kind == "connections":
        password, extra = after["password"], after["extra"] and json.dumps(after["extra"])
        return {"conn_type" if key == "type" else key: value for key, value in after.items()} | {
            "password": password and secrets.encrypted(password),
            "extra": extra and secrets.encrypted(extra),
            "is_encrypted": bool(password),
            "is_extra_encrypted": bool(extra),
        }
    row = {key: after[key] for key in ("email", "first_name", "last_name")} | {"changed_on": datetime.now()}
    if after["password"] and after["password"] != (before or {}).get("password"):
        row["password"] = generate_password_hash(after["password"])
    return row if before else row | {"active": True, "created_on": row["changed_on"]}
