import json
import random
import re
from pathlib import Path

import pytest
import yaml

from ansible_collections.lineage.stack.plugins.plugin_utils import registry
from ansible_collections.lineage.stack.plugins.plugin_utils.inventory import schema

TWO = {"a": {"url": "http://a:5000"}, "b": {"url": "http://b"}}
WITH_AIRFLOW = {"airflow": ["air"], "trino_coordinator": ["one"], "spark": ["one"]}
JUNK = [
    None,
    "",
    " ",
    "x",
    "a.b",
    "\n",
    0,
    -1,
    2.13,
    True,
    [],
    [None],
    [[]],
    ["a"],
    {},
    {"a": None},
    {"": {}},
    {1: [{}]},
]


def view(stack, role, name="with_access"):
    return getattr(registry.role(role), name)(stack.host("one"), {})


def test_an_engine_and_a_foreign_connection_are_a_whole_inventory(inventory):
    stack = inventory({"spark_lineage": {}})
    assert stack.faults() == []
    assert {"spark_lineage", "openlineage"} <= set(stack.plan["one"])
    assert "t0ken" not in json.dumps(view(stack, "spark_lineage"))
    assert view(stack, "spark_lineage", "proof")["relays"] == [{"name": "catalog", "url": "http://127.0.0.1:5010"}]


def test_other_connections_leave_trinos_file_alone(inventory):
    def files(**variables):
        stack = inventory({"openlineage_connections": TWO, **variables}, WITH_AIRFLOW)
        return view(stack, "trino_lineage")["listener"]["files"]

    alone = files(trino_lineage={"connection": "b"}, spark_lineage={"enabled": False})
    assert files(trino_lineage={"connection": "b"}, spark_lineage={"connection": ["a", "b"]}) == alone
    assert files(trino_lineage={"connection": ["b", "a"]})[:1] == alone


def test_direct_delivery_through_the_gateway_waits_for_its_token(inventory):
    stack = inventory({"spark_lineage": {"delivery": "direct"}}, {"spark": ["one"], "marquez": ["lineage"]})
    assert "gateway" in stack.plan["lineage"]
    assert view(stack, "spark_lineage")["unread"]
    read = {"secrets": {"gateway_token_1": "issued"}, "ca_cert": "the CA"}
    listener = registry.role("spark_lineage").with_access(stack.host("one"), read)["listener"]
    assert (listener["transport"]["auth"]["apiKey"], listener["ca_certs"]) == ("issued", ["the CA"])


@pytest.mark.parametrize(
    ("servers", "given", "expected"),
    [
        ([{"host": "sql.example.com", "port": 443}], None, "trino://sql.example.com:443"),
        ([{"host": "other"}, {"host": "one.example.com"}], None, "trino://one.example.com:8080"),
        ([{"host": "other"}, {"host": "third"}], None, None),
        ([], None, None),
        ([{"host": "other"}], "https://[::1]:8443/", "trino://[::1]:8443"),
    ],
)
def test_tables_are_named_as_airflow_names_them(inventory, servers, given, expected):
    declared = [{"id": f"c{number}", "type": "trino", **server} for number, server in enumerate(servers)]
    stack = inventory({"airflow_connections": declared, "trino_lineage": {"dataset_uri": given}}, WITH_AIRFLOW)
    assert view(stack, "trino_lineage")["listener"]["dataset_uri"] == expected
    assert bool(stack.warnings) == (len(servers) == 2 and not expected)


@pytest.mark.parametrize(
    ("role", "block", "message"),
    [
        ("spark", {"connection": {"url": "https://a", "verify": False}}, "always checked"),
        ("spark", {"overrides": {"spark.openlineage.transport.insecure": True}}, "always checked"),
        ("trino", {"overrides": {"transport": {"ssl": {"verify": False}}}}, "always checked"),
        ("spark", {"overrides": {"transport.auth.apiKey": "x"}}, "Use spark_lineage.connection"),
        ("spark", {"overrides": {"transport.headers.Authorization": "x"}}, "Use spark_lineage.connection"),
        ("spark", {"overrides": {"spark.extraListeners": "x"}}, "spark-defaults.conf"),
        ("spark", {"overrides": {"parentRunId": "x"}}, "belongs to one run"),
        ("spark", {"version": "1.40.0"}, "spark_lineage.checksum"),
        ("spark", {"checksum": "abc"}, "SHA-256"),
        ("spark", {"jar": "missing.jar"}, "no file on the controller"),
        ("spark", {"home": "spark"}, "absolute path"),
        ("spark", {"namespace": "team a"}, "Marquez would rename"),
        ("trino", {"query_types": ["selct"]}, "The types are"),
        ("trino", {"overrides": {"disabled-facet": "x"}}, "Did you mean disabled-facets"),
        ("trino", {"overrides": {"transport.timeout": 5}}, "with its unit"),
        ("trino", {"overrides": {"trino.uri": "x"}}, "Use trino_lineage.dataset_uri"),
        ("trino", {"dataset_uri": "trino://host"}, "trino://host:port"),
        ("trino", {"client": {"password": "p"}}, "HTTPS only"),
        ("trino", {"canary_schema": "memory"}, "catalog.schema"),
    ],
)
def test_a_slip_is_refused_with_its_cause(inventory, role, block, message):
    (fault,) = inventory({f"{role}_lineage": block}).faults()
    assert message in fault


@pytest.mark.parametrize("role", ["spark_lineage", "trino_lineage"])
def test_junk_is_refused_at_once_or_works(inventory, role):
    chance = random.Random(role)
    for key in schema.variables()[role]["options"]:
        for value in chance.sample(JUNK, 10):
            stack = inventory({role: {key: value}})
            if not stack.faults():
                json.dumps([view(stack, role), view(stack, role, "proof")])
                assert stack.faults() == []


@pytest.mark.parametrize("page", ["spark", "trino"])
def test_the_pages_examples_are_sound(inventory, ca_file, page):
    text = (Path(__file__).parents[3] / "docs/lineage" / f"{page}.md").read_text()
    examples = [found for found in re.findall(r"(?s)```yaml\n(.*?)```", text) if f"{page}_lineage:" in found]
    assert examples
    for example in examples:
        stack = inventory(
            yaml.safe_load(re.sub(r"{{ (\w+) }}", r"\1", example).replace("files/company-ca.pem", ca_file))
        )
        assert (stack.faults(), stack.warnings) == ([], {})
