"""Junk of every type, in every variable and every key of a block."""

import copy
import datetime
import itertools
import json
import random

import pytest
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from ansible_collections.lineage.stack.plugins.plugin_utils.inventory import schema, unquoted
from ansible_collections.lineage.stack.plugins.plugin_utils.model import connections

SECRET = "s3cr3t"
DAY = datetime.date(2024, 1, 2)
JUNK = [
    *(None, "", " ", "\n", True, False, 0, -1, 7, 70000, 10**30, 2.0, 3.1, float("nan"), float("inf")),
    *("x", "x\n", "8080", " 8080 ", "8_080", "false", "t", "a, b", "a=b", "é²", "\0", "\udce9", "x" * 5000, "a\nb"),
    *("~nobody_here/x", "/", "..", "dags", "binary.der", "::1", "[::1", "http://", "http://[", "http://h:port"),
    *("{", "{a: b}", '{"a": "b"}', "[", "[]", '["a", "b"]', '[{"a": 1}]', "{a: 2024-13-45}", "{[1]: 2}"),
    *(b"\xff", {1}, DAY, [], [None], [""], [[]], [{}], [1, 2.5], ["a", "a"], [DAY], {}, {"a": None}, {1: 2}),
    *map(unquoted.load, ("010", "NO", "1.10", "12:30", "true", "2024-01-02", "[010, no]", "{a: NO, b: [1.10]}")),
    *({None: 1}, {DAY: DAY}, {"a": {"b": [DAY]}}, {"a": {"b": b"\xff"}}, {"a": [{"b": {}}]}, {"": {"": ""}}),
]
# Where a variable's keys are the user's own, the spec cannot list them.
FREE_KEYS = {
    "airflow_config": [
        ("core",),
        ("core", "parallelism"),
        ("openlineage", "emission_policy"),
        ("scheduler", "scheduler_health_check_server_port"),
    ],
    "airflow_env": [("NAME",), ("PATH",), ("AIRFLOW__OPENLINEAGE__DISABLED",)],
    "airflow_unit_overrides": [("all",), ("all", "MemoryMax")],
    "airflow_variables": [("name",)],
    "gateway_producers": [("name",)],
    "gateway_readers": [("admin",)],
    "postgresql_config": [("work_mem",)],
    "openlineage_connections": [("c",), *(("c", key) for key in connections.CONNECTION["options"])],
}
# A sound block to spoil, so that one fault does not hide the code behind it.
SOUND = {
    "airflow_dags": {"git": "https://git.example.com/dags.git", "version": "main"},
    "airflow_database": {"host": "db.example.com", "password": "p"},
    "marquez_database": {"host": "db.example.com", "password": "p"},
    "airflow_users": [{"username": "ada"}],
    "airflow_connections": [{"id": "a", "type": "http"}],
    "airflow_pools": [{"name": "a", "slots": 1}],
    "postgresql_databases": [{"name": "a", "user": "a", "password": "p"}],
    "airflow_ldap": {"url": "ldaps://example.com", "search_base": "a", "bind_user": "a", "bind_password": "p"},
    "airflow_oidc": {"issuer": "https://example.com", "client_id": "a", "client_secret": "p"},
    "airflow_smtp": {"host": "example.com", "sender": "a@example.com"},
    "airflow_metrics": {"type": "otel"},
    "openlineage_connections": {"c": {"host": "example.com"}},
}


def places(spec, path):
    yield path, spec
    for key, option in spec.get("options", {}).items():
        yield from places(option, (*path, *([0] if spec["type"] == "list" else []), key))


def places_of(variable):
    return [
        *places(schema.variables()[variable], (variable,)),
        *(((variable, *keys), {}) for keys in FREE_KEYS.get(variable, ())),
    ]


def placed(path, value):
    variables = node = copy.deepcopy({path[0]: SOUND[path[0]]} if path[0] in SOUND else {})
    for key, following in itertools.pairwise(path):
        node = node[key] if key == 0 else node.setdefault(key, [{}] if following == 0 else {})
    node[path[-1]] = value
    return variables


def check(validate, variables, layout):
    """An inventory is refused at once, or nothing later in the play refuses it."""
    validated = validate(variables, layout)
    if validated.faults:
        return False
    json.dumps(list(validated.everything().values()), ensure_ascii=False).encode()
    assert validated.faults == [], variables
    of_roles = {name for roles in validated.plan.values() for role in roles for name in schema.variables_of(role)}
    read = {
        name: value
        for name, value in unquoted.parsed(variables).items()
        if name in of_roles or name.startswith(schema.OWN_PREFIXES)
    }
    specs = copy.deepcopy({name: schema.variables()[name] for name in read})
    result = ArgumentSpecValidator(specs).validate(read, validate_role_argument_spec=True)
    assert result.error_messages == [], variables
    return True


@pytest.mark.parametrize("variable", schema.variables())
def test_junk_is_refused_at_once_or_works(validate, variable):
    chance = random.Random(variable)
    for path, _ in places_of(variable):
        for value in [None, "", *chance.sample(JUNK, 10)]:
            check(validate, placed(path, value), chance.choice(["single", "single", "bare", "apart", "cluster"]))


@pytest.mark.parametrize("value", JUNK, ids=range(len(JUNK)))
def test_junk_in_every_variable_at_once(validate, value):
    check(validate, dict.fromkeys(schema.variables(), value), "cluster")


@pytest.mark.parametrize("variable", SOUND)
def test_the_blocks_to_spoil_are_sound(validate, variable):
    assert check(validate, {variable: SOUND[variable]}, "single")


def test_any_grouping_is_refused_at_once_or_works(validate):
    chance, accepted = random.Random(0), 0
    names = ["airflow", "airflow_db", "airflow_scheduler", "airflow_webserver", "airflow_worker", "marquez"]
    for _ in range(150):
        groups = {name: chance.sample(["a", "b", "c"], chance.choice([0, 0, 1, 1, 2])) for name in names}
        accepted += check(validate, chance.choice([{}, {"airflow_executor": "celery"}]), groups)
    assert 20 < accepted < 130


def test_no_fault_shows_a_secret(validate):
    spoilt = [f"{SECRET}\0", [SECRET], {"a": [[SECRET]]}, f"{SECRET} é\n2", f"-{SECRET}"]
    hidden = [path for name in schema.variables() for path, spec in places_of(name) if spec.get("no_log")]
    hidden += [("openlineage_connections", "c", "token"), ("gateway_producers", "a"), ("gateway_readers", "a")]
    hidden += [("airflow_variables",), ("airflow_variables", "a"), ("airflow_connections", 0, "extra")]
    cases = [placed(path, value) for path in hidden for value in spoilt]
    for name, spec in schema.variables().items():
        if spec["type"] == "dict" or spec.get("elements") == "dict":
            cases += [{name: f'{{"password": "{SECRET}"'}, {name: f"password={SECRET}"}]
    for url in (f"https://a:{SECRET}@h", f"https://a:{SECRET}/x y@h", f"a:{SECRET}@h", f"h/?token={SECRET}"):
        cases += [placed(("openlineage_connections", "c"), {key: url}) for key in ("url", "host")]
        cases += [{"airflow_lineage": {"connection": url}}, {"airflow_packages": [f"git+{url}"]}]
        cases += [{"airflow_database": {"host": url}}]
    cases += [{"airflow_admin": {f"password:{SECRET}": None}}]
    cases += [{"airflow_lineage": {"connection": f'{{"token": "{SECRET}"}}'}}]
    cases += [{"gateway_tls": {"cert": "tls/host.pem", "key": f"-----BEGIN PRIVATE KEY-----\n{SECRET}\n"}}]
    messages = [line for case in cases for s in [validate(case, "apart").stack] for line in (*s.faults(), *s.warnings)]
    assert len(messages) > len(cases) / 2
    assert [line for line in messages if SECRET in line] == []
