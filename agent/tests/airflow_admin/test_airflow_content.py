"""The plan that takes Airflow's stored content to the declared one."""

import pytest
from werkzeug.security import generate_password_hash

from lineage_agent.airflow_admin.content import plan

HASH = generate_password_hash("old-secret", "pbkdf2:sha256:1")
ADA = {"email": "ada@example.com", "first_name": "Ada", "last_name": "L", "password": HASH, "roles": ["Op", "User"]}
WAREHOUSE = {"type": "postgres", "host": "db", "password": "old-secret", "extra": {"key": "old-secret", "b": 1}}
POOL = {"slots": 2, "description": None, "include_deferred": False}
STORED = {
    "users": {"ada": ADA},
    "connections": {"warehouse": dict.fromkeys(("port", "schema", "login", "description")) | WAREHOUSE},
    "variables": {"token": {"value": "old-secret"}},
    "pools": {"default_pool": POOL, "small": POOL},
}


def changes(prune=(), **declared):
    return plan(STORED, {"users": [], "connections": [], "variables": {}, "pools": []} | declared, list(prune))


def test_what_is_already_so_is_left_alone():
    assert not changes(
        prune=STORED,
        users=[{"username": "ada", "password": "old-secret", "email": None, "roles": ["User", "Op", "Op"]}],
        connections=[{"id": "warehouse", **WAREHOUSE, "login": "", "extra": '{"b": 1, "key": "old-secret"}'}],
        variables={"token": "old-secret"},
        pools=[{"name": "small", "slots": 2, "description": ""}],
    )


def test_what_people_made_by_hand_stays():
    assert list(map(str, changes(variables={"new": ""}))) == ["add variable new"]


@pytest.mark.parametrize(
    ("kind", "deleted"),
    [
        ("users", "user ada"),
        ("connections", "connection warehouse"),
        ("variables", "variable token"),
        ("pools", "pool small"),
    ],
)
def test_pruning_deletes_its_kind_alone_and_never_the_default_pool(kind, deleted):
    assert list(map(str, changes(prune=[kind]))) == [f"delete {deleted}"]


@pytest.mark.parametrize(
    ("declared", "password"),
    [({}, HASH), ({"password": "generated", "initial": True}, HASH), ({"password": "new-secret"}, "new-secret")],
)
def test_a_user_keeps_what_is_not_declared(declared, password):
    (change,) = changes(users=[{"username": "ada", "roles": ["Admin"], **declared}])
    assert change.after == ADA | {"roles": ["Admin"], "password": password}


def test_a_new_user_gets_the_initial_password():
    (change,) = changes(users=[{"username": "bo", "password": "generated", "initial": True}])
    assert (change.before, change.after["password"], change.after["roles"]) == (None, "generated", ["Viewer"])


def test_a_diff_says_which_secret_changes_and_shows_none():
    changed = changes(
        users=[{"username": "ada", "password": "new-secret"}, {"username": "bo", "password": "new-secret"}],
        connections=[{"id": "warehouse", **WAREHOUSE, "host": "db2", "password": "new-secret"}],
        variables={"token": "new-secret"},
    )
    shown = str([(str(change), change.diff()) for change in changed + changes(prune=STORED)])
    assert "-secret" not in shown
    assert HASH not in shown
    assert changed[2].diff()["before"] == "extra: (hidden)\nhost: db\npassword: (hidden)\ntype: postgres\n"
    assert changed[2].diff()["after"] == "extra: (hidden)\nhost: db2\npassword: (hidden, new)\ntype: postgres\n"
