"""Writes users, connections, variables and pools through Airflow's own models."""

import json
from typing import Any

from airflow.models import Connection, Pool, Variable
from airflow.utils.session import create_session
from sqlalchemy import select, text
from werkzeug.security import generate_password_hash

from lineage_agent.errors import AgentError

Fields = dict[str, Any]
Step = tuple[str, str, Fields | None, Fields | None]

# Who made or changed another user, and in Airflow 2 who wrote a note. Those stay, without their author.
_MENTIONS = """
SELECT conrelid::regclass::text, quote_ident(attname) FROM pg_constraint
JOIN pg_attribute ON attrelid = conrelid AND attnum = conkey[1]
WHERE confrelid = 'ab_user'::regclass AND confdeltype = 'a' AND NOT attnotnull"""


def apply(steps: list[Step]) -> None:
    if users := [step for step in steps if step[0] == "users"]:
        _users(users)
    models = {"connections": (Connection, "conn_id"), "variables": (Variable, "key"), "pools": (Pool, "pool")}
    with create_session() as session:
        for kind, (model, key) in models.items():
            mine = {name: after for step_kind, name, _, after in steps if step_kind == kind}
            rows = session.scalars(select(model).where(getattr(model, key).in_(mine)))
            found = {getattr(row, key): row for row in rows}
            for name, after in mine.items():
                if after is None:
                    session.delete(found[name])
                    continue
                row = found.get(name) or model(**{key: name})
                for column, value in _columns(kind, after).items():
                    setattr(row, column, value)
                session.add(row)


def _columns(kind: str, fields: Fields) -> Fields:
    if kind == "variables":
        return {"val": fields["value"]}
    if kind == "pools":
        return fields
    columns = {"conn_type" if key == "type" else key: value for key, value in fields.items()}
    # The password's setter ignores None, so the stored one is cleared first.
    return {"_password": None, **columns, "extra": json.dumps(fields["extra"]) if fields["extra"] else None}


def _users(steps: list[Step]) -> None:
    from airflow.providers.fab.auth_manager.cli_commands.utils import get_application_builder

    with get_application_builder() as builder:
        manager = builder.sm
        # The built-in roles do not exist before a webserver has started.
        if not manager.find_role("Viewer"):
            manager.sync_roles()
        roles = {role.name: role for role in manager.get_all_roles()}
        for _, name, _, after in steps:
            if unknown := [role for role in (after or {}).get("roles", ()) if role not in roles]:
                raise AgentError(
                    f"airflow_users gives {name} the role {unknown[0]}. The roles are: {', '.join(roles)}."
                )
        session = manager.session if hasattr(manager, "session") else manager.get_session
        for _, name, before, after in steps:
            user = manager.find_user(username=name) if before else manager.user_model(username=name, active=True)
            if after is None:
                _delete(session, user)
                continue
            user.email, user.first_name, user.last_name = after["email"], after["first_name"], after["last_name"]
            user.roles = [roles[role] for role in after["roles"]]
            if after["password"] and after["password"] != (before or {}).get("password"):
                user.password = generate_password_hash(after["password"])
            session.add(user)
            session.flush()
        session.commit()


def _delete(session: Any, user: Any) -> None:
    user.roles = []
    session.flush()
    for table, column in session.execute(text(_MENTIONS)).all():
        session.execute(text(f"UPDATE {table} SET {column} = NULL WHERE {column} = :id"), {"id": user.id})
    session.delete(user)
    session.flush()
