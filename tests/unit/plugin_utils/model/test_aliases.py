"""Aliases and lineage tests in the inventory, the relays' ports, and the advice on duplicate datasets."""

import json

import pytest
import yaml

from ansible_collections.lineage.stack.plugins.plugin_utils.model.producers import BY_ROLE
from ansible_collections.lineage.stack.plugins.plugin_utils.model.relays import engine_ports

A, B, C = "postgres://10.0.0.5:5432", "postgres://db:5432", "postgres://db.example.com:5432"


def move(source, target):
    return {"from": {"namespace": source}, "to": {"namespace": target}}


def relays(validated):
    return validated.view("openlineage", "with_access", gateway={})


def test_only_a_relay_with_aliases_gets_the_option(accept):
    assert "--aliases" not in relays(accept())["units"][0]["command"]
    found = relays(accept({"openlineage_aliases": [move(A, B)]}))
    file = next(file for file in found["files"] if file["path"] == found["units"][0]["command"][-1])
    assert json.loads(file["content"])[0]["to"]["namespace"] == B


@pytest.mark.parametrize(
    ("variables", "words"),
    [
        ({"openlineage_aliases": [move(A, B), move(B, A)]}, "openlineage_aliases go in a circle"),
        ({"openlineage_aliases": [move(A, B), move(A, C)]}, "openlineage_aliases[1] renames"),
        ({"openlineage_aliases": [{"from": {"namespace": A}}]}, "openlineage_aliases[0].to is missing"),
        ({"lineage_verify_dags": [{"dag_id": "a", "input": []}]}, "Did you mean inputs?"),
        ({"lineage_verify_dags": [{"dag_id": "a", "columns": {"t.a": "s.a"}}]}, "lineage_verify_dags[0].columns"),
        ({"lineage_verify_dags": [{"dag_id": "a", "conf": {"b": 1}}]}, "trigger: true"),
        ({"lineage_verify_dags": [{"dag_id": "dags/a.py"}]}, "not its file"),
    ],
)
def test_refusals(validate, variables, words):
    assert words in "\n".join(validate(variables).faults)


def test_hosts_may_differ_but_not_undo_each_other(validate):
    def faults(worker):
        hosts = {"one": {"openlineage_aliases": [move(A, B)]}, "worker": {"openlineage_aliases": [worker]}}
        return validate({}, "cluster", hosts).faults

    assert faults(move(A, C)) == []
    assert "undo each other" in faults(move(B, A))[0]


@pytest.mark.parametrize("delivery", ["direct", "relay"])
def test_direct_delivery_gets_a_warning(accept, delivery):
    validated = accept({"openlineage_aliases": [move(A, B)], "airflow_lineage": {"delivery": delivery}})
    assert any("only a relay renames" in warning for warning in validated.stack.warnings) == (delivery == "direct")


@pytest.mark.parametrize("spark", [[], ["one"]])
@pytest.mark.parametrize("airflow", [["a"], ["b", "a"], ["c", "a", "b"]])
def test_an_engines_port_leads_to_its_connection_whatever_else_there_is(accept, airflow, spark):
    variables = {
        "openlineage_connections": {name: {"url": f"https://{name}.example.com"} for name in "abc"},
        "airflow_lineage": {"connection": airflow},
        "spark_lineage": {"connection": "c"},
        "trino_lineage": {"connection": "b"},
    }
    validated = accept(variables, {"airflow": ["one"], "spark": spark, "trino_coordinator": ["one"]})
    assert engine_ports(validated.stack.host("one"), BY_ROLE["trino_lineage"]) == {"b": 5210}
    found = relays(validated)

    def served_by(port):
        units = found["units"] + found["intakes"]
        listening = [unit for unit in units if f"127.0.0.1:{port}" in (unit.get("address"), *unit["command"])]
        return [unit["spool"].rpartition("/")[2] for unit in listening]

    assert (served_by(5210), served_by(5110)) == (["b"], ["c"] * len(spark))
    assert [served_by(5010 + index)[0] for index in range(len(airflow))] == airflow


def table(namespace, name, columns="id total", version=None):
    return {"namespace": namespace, "name": name, "columns": columns, "primary": version}


@pytest.fixture
def suggested(accept):
    def suggested(tables, **variables):
        lines = accept(variables).view("lineage_verify", "advice", found={"datasets": tables, "problem": None})
        return yaml.safe_load("\n".join(lines[1:-1])) or []

    return suggested


def rename(namespace, name, /, **target):
    return {"from": {"namespace": namespace, "name": name}, "to": target}


@pytest.mark.parametrize(
    ("tables", "wanted"),
    [
        ([table(n, "shop.raw.orders") for n in (A, B, C)], [move(A, C), move(B, C)]),
        ([table(A, "s.t", "id"), table("postgresql://localhost", "s.t")], [move("postgresql://localhost", A)]),
        ([table("s3a://lake", "a/b"), table("s3://lake", "a/b")], [move("s3a://lake", "s3://lake")]),
        (
            [table(B, 'shop.a: "{{ b }}"'), table(B, 'shop.raw.a: "{{ b }}"'), table(B, 'shop.x.a: "{{ b }}"', "y")],
            [rename(B, 'shop.a: "{{ b }}"', name='shop.raw.a: "{{ b }}"')],
        ),
        (
            [table(A, "shop.orders"), table(B, "shop.public.orders")],
            [move(A, B), rename(B, "shop.orders", name="shop.public.orders")],
        ),
        (
            [table("trino://t:8080", "pg.raw.orders"), table(B, "shop.raw.orders")],
            [rename("trino://t:8080", "pg.raw.orders", namespace=B, name="shop.raw.orders")],
        ),
    ],
)
def test_the_printed_aliases_are_accepted_and_end_the_advice(suggested, tables, wanted):
    assert suggested(tables) == wanted
    assert suggested(tables, openlineage_aliases=wanted) == []


@pytest.mark.parametrize(
    "tables",
    [
        [table(A, "shop.raw.orders"), table(A, "shop.staging.orders")],
        [table(A, "shop.raw.orders"), table(B, "shop.raw.orders", "id sku")],
        [table(A, "shop.orders"), table("mysql://db:3306", "shop.orders")],
        [table("s3://one", "orders"), table("s3://other", "orders")],
        [table(A, "shop.orders", version="v"), table(B, "shop.orders", version="v")],
    ],
)
def test_tables_of_one_name_that_are_no_duplicates(suggested, tables):
    assert suggested(tables) == []


@pytest.mark.parametrize("ignored", [A, "shop.orders"])
def test_duplicates_can_be_denied(suggested, ignored):
    assert suggested([table(A, "shop.orders"), table(B, "shop.orders")], lineage_verify_not_twins=[ignored]) == []
