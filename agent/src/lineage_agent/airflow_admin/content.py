"""Compares the declared users, connections, variables and pools with the stored ones."""

import json
from dataclasses import dataclass
from typing import Any

import psycopg
from werkzeug.security import check_password_hash

from lineage_agent.airflow_admin import content_writer, store
from lineage_agent.airflow_admin.garbage import collect_seldom
from lineage_agent.base.answer import serve
from lineage_agent.errors import AgentError

Fields = dict[str, Any]
Names = dict[str, list[str]]

_HIDDEN = ("password", "extra", "value")
_CONNECTION = ("type", "host", "port", "schema", "login", "password", "description")
_USERS = """
SELECT username, password, email, first_name, last_name, array_remove(array_agg(ab_role.name::text), NULL) AS roles
FROM ab_user LEFT JOIN ab_user_role ON user_id = ab_user.id LEFT JOIN ab_role ON role_id = ab_role.id
GROUP BY ab_user.id"""


@dataclass(frozen=True)
class Change:
    kind: str
    name: str
    before: Fields | None
    after: Fields | None

    def __str__(self) -> str:
        verb = "add" if self.before is None else "delete" if self.after is None else "change"
        return f"{verb} {self.kind.removesuffix('s')} {self.name}"

    def diff(self) -> dict[str, str]:
        before, after = self.before or {}, self.after or {}
        marks = {key: "(hidden)" if before.get(key) == after.get(key) else "(hidden, new)" for key in _HIDDEN}
        header = f"{self.kind.removesuffix('s')} {self.name}"
        texts = {"before": _text(before, dict.fromkeys(_HIDDEN, "(hidden)")), "after": _text(after, marks)}
        return {"before_header": header, "after_header": header, **texts}


def _text(fields: Fields, marks: dict[str, str]) -> str:
    return "".join(f"{key}: {marks.get(key, value)}\n" for key, value in sorted(fields.items()) if value is not None)


def main(database: dict[str, Any], prune: list[str], check_mode: bool, **declared: Any) -> dict[str, Any]:
    secrets = store.Secrets(database["fernet_keys"])
    try:
        with store.connect(database["metadata"]) as connection:
            if check_mode and "ab_user" not in store.tables(connection):
                return {"changed": True, "changes": []}
            earlier, names = json.loads(store.recorded(connection).get("declared", "{}")), _names(declared)
            changes = plan(_stored(connection, secrets), declared, prune, earlier)
            if not check_mode and (changes or names != earlier):
                _apply(connection, secrets, changes, names)
    except AgentError:
        if check_mode:  # an earlier task would have created the database, or changed its password
            return {"changed": True, "changes": []}
        raise
    return {"changed": bool(changes), "changes": list(map(str, changes)), "diff": [change.diff() for change in changes]}


def _names(declared: dict[str, Any]) -> Names:
    keys = {"users": "username", "connections": "id", "pools": "name"}
    found = {kind: sorted(item[key] for item in declared[kind]) for kind, key in keys.items()}
    return found | {"variables": sorted(declared["variables"])}


def _apply(database: store.Connection, secrets: store.Secrets, changes: list[Change], names: Names) -> None:
    users = {change.name: change.after["roles"] for change in changes if change.kind == "users" and change.after}
    content_writer.provide_roles(database, users)
    with database.transaction():
        for change in changes:
            try:
                content_writer.write(database, secrets, change.kind, change.name, change.before, change.after)
            except psycopg.Error as error:  # its details may quote the whole row
                raise AgentError(f"Cannot {change}: {error.diag.message_primary or error}") from None
        store.record(database, declared=json.dumps(names))


def _stored(database: store.Connection, secrets: store.Secrets) -> dict[str, dict[str, Fields]]:
    pools = database.execute(
        "SELECT pool, slots, nullif(description, '') AS description, include_deferred FROM slot_pool"
    )
    return {
        "users": {row.pop("username"): row | {"roles": sorted(row["roles"])} for row in database.execute(_USERS)},
        "connections": {name: _connection(found) for name, found in store.connections(database, secrets).items()},
        "variables": {name: {"value": value} for name, value in store.variables(database, secrets).items()},
        "pools": {row.pop("pool"): row for row in pools},
    }


def plan(
    stored: dict[str, dict[str, Fields]], declared: dict[str, Any], prune: list[str], earlier: Names | None = None
) -> list[Change]:
    wanted = {
        "users": {user["username"]: _user(user, stored["users"].get(user["username"])) for user in declared["users"]},
        "connections": {connection["id"]: _connection(connection) for connection in declared["connections"]},
        "variables": {name: {"value": value} for name, value in declared["variables"].items()},
        "pools": {pool["name"]: _pool(pool) for pool in declared["pools"]},
    }
    changes = []
    for kind, items in wanted.items():
        found = stored[kind]
        ours = set(found if kind in prune else (earlier or {}).get(kind, ())) - set(items)
        gone = (name for name in found if name in ours and (kind, name) != ("pools", "default_pool"))
        changes += [Change(kind, name, found[name], None) for name in gone]
        changes += [
            Change(kind, name, found.get(name), item) for name, item in items.items() if item != found.get(name)
        ]
    return changes


def _user(user: Fields, stored: Fields | None) -> Fields:
    """What is not declared stays as it is stored. An unchanged password stays its hash."""
    name, password = user["username"], user.get("password")
    base = stored or {"email": f"{name}@localhost.invalid", "first_name": name, "last_name": "-", "password": None}
    found = base | {key: user[key] for key in ("email", "first_name", "last_name") if user.get(key)}
    kept = base["password"] and (user.get("initial") or not password or check_password_hash(base["password"], password))
    return found | {
        "roles": sorted(set(user.get("roles", ["Viewer"]))),
        "password": base["password"] if kept else password,
    }


def _connection(connection: Fields) -> Fields:
    extra = connection.get("extra")
    try:
        extra = json.loads(extra) if isinstance(extra, str) else extra
    except ValueError:
        extra = str(extra)
    return {key: connection.get(key) or None for key in _CONNECTION} | {"extra": extra or None}


def _pool(pool: Fields) -> Fields:
    deferred = bool(pool.get("include_deferred"))
    return {"slots": pool["slots"], "description": pool.get("description") or None, "include_deferred": deferred}


if __name__ == "__main__":
    collect_seldom()
    serve(main)
