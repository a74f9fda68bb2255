"""Logins and databases on a local server, through psql."""

from __future__ import annotations

import base64
import hashlib
import hmac
import json
import os
import re
import stringprep
import unicodedata
from functools import partial
from typing import Any

from . import psql

_SURVEY = """SELECT json_build_object(
  'logins', (SELECT json_object_agg(rolname, rolpassword) FROM pg_authid),
  'databases', (SELECT json_agg(datname) FROM pg_database))"""
_PROHIBITED = ("a1", "c12", "c21_c22", "c3", "c4", "c5", "c6", "c7", "c8", "c9")


def reconcile(
    databases: list[dict[str, str]], port: int, container: str | None, superuser: str, check_mode: bool
) -> dict[str, Any]:
    query = partial(psql.query, port=port, container=container, superuser=superuser)
    survey = query(_SURVEY, None if check_mode else "PostgreSQL does not answer:")
    found = json.loads(survey) if survey else {"logins": {}, "databases": []}
    steps: dict[str, str] = {}
    for item in databases:
        user, name = psql.identifier(item["user"]), psql.identifier(item["name"])
        # Only the verifier reaches the server, so that its log never sees the password.
        if not matches(item["password"], found["logins"].get(item["user"])):
            verb = "ALTER" if item["user"] in found["logins"] else "CREATE"
            steps[f"{verb.lower()} the login {item['user']}"] = (
                f"{verb} ROLE {user} LOGIN PASSWORD '{verifier(item['password'], os.urandom(16))}';"
            )
        if item["name"] not in found["databases"]:
            # A server installed without a locale defaults to SQL_ASCII.
            steps[f"create the database {item['name']}"] = (
                f"CREATE DATABASE {name} OWNER {user} TEMPLATE template0 ENCODING 'UTF8' LOCALE 'C.UTF-8';"
                f"\nREVOKE ALL ON DATABASE {name} FROM PUBLIC;"
            )
    if steps and not check_mode:
        query("\n".join(steps.values()), f"Cannot {', '.join(steps)}:")
    return {"changed": bool(steps), "diff": {"prepared": "\n".join(steps)} if steps else {}}


def verifier(password: str, salt: bytes, rounds: int = 4096) -> str:
    """The form in which PostgreSQL stores a password: RFC 5803."""
    salted = hashlib.pbkdf2_hmac("sha256", _prepared(password).encode(), salt, rounds)
    stored = hashlib.sha256(hmac.digest(salted, b"Client Key", "sha256")).digest()
    parts = (base64.b64encode(part).decode() for part in (salt, stored, hmac.digest(salted, b"Server Key", "sha256")))
    return "SCRAM-SHA-256${}:{}${}:{}".format(rounds, *parts)


def matches(password: str, stored: str | None) -> bool:
    found = re.match(r"SCRAM-SHA-256\$(\d+):([^$]+)\$", stored or "")
    return found is not None and verifier(password, base64.b64decode(found[2]), int(found[1])) == stored


def _prepared(password: str) -> str:
    """SASLprep as libpq does it: a password that the rules refuse is used as it is."""
    mapped = "".join(" " if stringprep.in_table_c12(c) else "" if stringprep.in_table_b1(c) else c for c in password)
    refused = not mapped or any(getattr(stringprep, f"in_table_{table}")(c) for c in mapped for table in _PROHIBITED)
    if not refused and any(map(stringprep.in_table_d1, mapped)):
        ends = stringprep.in_table_d1(mapped[0]) and stringprep.in_table_d1(mapped[-1])
        refused = not ends or any(map(stringprep.in_table_d2, mapped))
    return password if refused else unicodedata.normalize("NFKC", mapped)
