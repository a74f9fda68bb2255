"""Passwords, names and settings against a real PostgreSQL, on a socket of its own."""

import random
from pathlib import Path

import psycopg
import pytest

from ansible_collections.lineage.stack.plugins.filter.quoting import postgresql_value
from ansible_collections.lineage.stack.plugins.module_utils.host import postgresql, psql, task

# What SASLprep maps, removes, normalises and refuses.
PIECES = [*"a%$@/#'\"\\ \té\u0301\u00a0\u00ad\u200b\u2168\ufb01\u05d0\u06271\u0221\ue000😀", "${X}"]


@pytest.fixture(scope="module")
def server(postgresql_socket):
    return postgresql_socket


@pytest.fixture
def reconcile(server, postgresql_programs, monkeypatch):
    def run(command, *arguments, env, **more):
        own = [postgresql_programs / "psql", *command[command.index("psql") + 1 :]]
        return task.run(own, *arguments, env=env | {"PGHOST": server}, **more)

    monkeypatch.setattr(psql, "run", run)
    return lambda *databases, check_mode=False: postgresql.reconcile(
        list(databases), 5432, None, "postgres", check_mode
    )


def log_in(server, user, password, name="postgres"):
    with psycopg.connect(host=server, port=5432, user=user, password=password, dbname=name) as connection:
        return connection.execute("SELECT current_user::text").fetchone()[0]


def test_libpq_logs_in_with_any_password(server, reconcile):
    chance = random.Random(0)
    passwords = PIECES + ["".join(chance.choices(PIECES, k=3)) for _ in range(20)]
    logins = [{"name": "postgres", "user": f"u{index}", "password": text} for index, text in enumerate(passwords)]
    assert reconcile(*logins)["changed"]
    for login in logins:
        assert log_in(server, **login) == login["user"]
    assert not reconcile(*logins)["changed"]


def test_a_database_is_its_owners_alone_and_a_password_can_change(server, reconcile):
    first = {"name": 'a "b"; \\q', "user": "o'wner:x", "password": "first-value"}
    assert reconcile(first, check_mode=True) == reconcile(first, check_mode=True) == reconcile(first)
    result = reconcile(first | {"password": "second-value"}, {"name": "postgres", "user": "other", "password": "p"})
    assert "-value" not in str(result)
    assert log_in(server, **first | {"password": "second-value"}) == first["user"]
    with pytest.raises(psycopg.OperationalError, match="password authentication failed"):
        log_in(server, **first)
    with pytest.raises(psycopg.OperationalError, match="permission denied"):
        log_in(server, "other", "p", first["name"])


def test_a_databases_name_is_no_connection_string_and_an_error_is_named_or_gives_nothing(reconcile):
    reconcile({"name": "port=1", "user": "owner", "password": "p"})
    assert psql.query("SELECT current_database()", database="port=1") == "port=1"
    assert psql.query("SELECT 1; SELECT * FROM missing") == ""
    with pytest.raises(task.TaskError, match=r"Cannot read:\n.*missing"):
        psql.query("SELECT * FROM missing", "Cannot read:")


def test_the_server_reads_any_value_from_its_file(server):
    values = ["", "a\nb", "\\n", "# a", "''", *PIECES, "".join(PIECES)]
    lines = "".join(f"test.v{index:03} = {postgresql_value(value)}\n" for index, value in enumerate(values))
    Path(server, "data/postgresql.auto.conf").write_text(lines)
    with psycopg.connect(host=server, port=5432, user="postgres", dbname="postgres") as connection:
        rows = connection.execute("SELECT setting FROM pg_file_settings WHERE name LIKE 'test.%' ORDER BY name")
        assert [row[0] for row in rows] == values
