"""What the relay makes of Trino's events. Those in trino_476.jsonl are Trino 476's, without plans and statistics."""

import json
import os
from pathlib import Path

import pytest

from lineage_agent.base.events import parse
from lineage_agent.delivery.relay.aliases import Aliases
from lineage_agent.delivery.relay.renaming import Renamer
from lineage_agent.delivery.relay.rewrite import REPAIRS, Rewriter
from lineage_agent.delivery.relay.trino.catalogs import Catalogs
from lineage_agent.delivery.relay.trino.edit import TrinoEdit
from lineage_agent.delivery.relay.trino.statement import Statement

RECORDED = [json.loads(line) for line in Path(__file__).with_name("trino_476.jsonl").read_text().splitlines()]
TRINO, POSTGRES = "trino://query:5580", "postgres://db:5432"


def recorded(words):
    """The end of the one query that has these words."""
    [event] = [e for e in RECORDED if words in e["job"]["facets"]["sql"]["query"] and e["eventType"] != "START"]
    return event


def sent(data, *edits, backend="generic"):
    event = parse(json.dumps(data).encode())
    Rewriter(edits or [TrinoEdit()], REPAIRS[backend]).apply(event)
    return json.loads(event.body)


def names(datasets):
    return [(dataset["namespace"], dataset["name"]) for dataset in datasets]


def edges(event):
    fields = event["outputs"][0]["facets"].get("columnLineage", {}).get("fields", {})
    return {
        column: " ".join(sorted(f"{s['name'].split('.')[-1]}.{s['field']}" for s in sources))
        for column, lineage in fields.items()
        if (sources := lineage["inputFields"])
    }


@pytest.fixture
def catalogs(tmp_path):
    properties = tmp_path / "pg.properties"
    properties.touch()
    entry = {"namespace": POSTGRES, "database": "shop", "file": str(properties)}
    entry["modified"] = properties.stat().st_mtime_ns
    (tmp_path / "catalogs.json").write_text(json.dumps({"namespace": TRINO, "catalogs": {"pg": entry}}))
    return tmp_path / "catalogs.json"


def joining(path, aliases=()):
    return TrinoEdit(Catalogs(path, Aliases(aliases))), Renamer(Aliases(aliases))


@pytest.mark.parametrize(
    "spellings",
    [
        [
            "INSERT INTO a.b.t SELECT x FROM s WHERE day = DATE '2026-01-01' AND id IN (1) AND ok = true",
            "/* run 7 */ insert into \"a\".B.t\r\nselect x -- it's\n from s where day='x''y' and id in (-2.5e-3, 4)"
            " and ok=NULL;",
            "EXECUTE IMMEDIATE 'INSERT INTO a.b.t SELECT x FROM s WHERE day = ''--'' AND id IN (?) AND ok = ?'"
            " USING 1, 2",
        ],
        ["INSERT INTO t VALUES (1, 'a')", "INSERT INTO t VALUES (2, CAST(NULL AS varchar)), (3, upper('b'))"],
        ["DELETE FROM t WHERE (a, b) IN ((1, 2))", "DELETE FROM t WHERE (a, b) IN ((1, 2), (3, 4), (5, 6))"],
        ["CREATE TABLE a.b.t AS SELECT x FROM old", "CREATE OR REPLACE TABLE a.b.t AS SELECT y FROM new"],
        ["SET SESSION a = 1", "SET TIME ZONE LOCAL"],
    ],
)
def test_a_repeated_query_keeps_its_name(spellings):
    [name] = {Statement(sql).job_name for sql in spellings}
    assert name


def test_other_queries_have_other_names():
    queries = [
        *(f"INSERT INTO {target} SELECT x FROM s" for target in ("t1", "t2", '"t 1"', '"t_1"')),
        *(f"INSERT INTO t1 SELECT {rest}" for rest in ("y FROM s", "x FROM s2", "x FROM (VALUES 1) v(x), s")),
        *(f"CREATE TABLE {target} AS TABLE s" for target in ('a.b."t 1"', "a.b.t_1", 'a."b.c".d', 'a.b."c.d"', "t")),
        "CREATE TABLE t AS TABLE s2",
    ]
    assert len({Statement(sql).job_name for sql in queries}) == len(queries)


@pytest.mark.parametrize(
    ("sql", "start"),
    [
        ("MERGE INTO Lake.Sales.Orders o USING s ON true", "merge.lake.sales.orders."),
        ("DROP MATERIALIZED VIEW IF EXISTS a.b.v", "drop_materialized_view.a.b.v"),
        ('UPDATE "a:b" SET x = 1', "update.a_b."),
        ("WITH t AS (SELECT 1) TABLE t", "select."),
        ("CALL system.flush('hunter2')", "call.system.flush."),
        ("'hunter2", "query."),
        ("INSERT INTO 'hunter2'", "insert._."),
    ],
)
def test_a_name_tells_the_verb_and_the_target_and_no_literal(sql, start):
    assert Statement(sql).job_name.startswith(start)
    assert "hunter2" not in Statement(sql).job_name


@pytest.mark.parametrize("start", [event for event in RECORDED if event["eventType"] == "START"])
def test_a_runs_events_agree_and_keep_the_query_id(start):
    events = [sent(event) for event in RECORDED if event["run"]["runId"] == start["run"]["runId"]]
    [name] = {event["job"]["name"] for event in events}
    assert name.startswith("insert.memory.default.a.")
    assert [event["run"]["facets"]["trino_metadata"]["query_id"] for event in events] == [start["job"]["name"]] * 2


def test_a_prepared_statement_and_a_name_of_the_users_stay():
    assert sent(recorded("EXECUTE st1"))["job"] == recorded("EXECUTE st1")["job"]
    named = recorded("id/0") | {"job": recorded("id/0")["job"] | {"name": "etl nightly"}}
    assert sent(named)["job"]["name"] == "etl nightly"


def test_another_producers_event_is_left_alone():
    event = recorded("default.w ") | {"producer": "https://example.com/script"}
    assert sent(event) == event


def test_the_same_text_on_other_tables_is_other_code():
    event = recorded("TABLE z20")
    elsewhere = json.loads(json.dumps(event).replace("memory.default.", "memory.dev."))
    first, second = sent(event), sent(elsewhere)
    assert first["job"]["name"] == second["job"]["name"]
    assert first["run"]["facets"]["lineageStack_code"] != second["run"]["facets"]["lineageStack_code"]


@pytest.mark.parametrize(
    ("words", "inputs", "columns"),
    [
        ("default.w ", "orders", {"s": "orders.amount", "c": "orders.amount orders.id"}),
        ("default.j ", "orders customers", {"name": "customers.name", "total": "orders.amount", "f": "orders.id"}),
        ("default.ex ", "orders customers", {"x": "orders.customer_id"}),
        ("default.u ", "orders customers", {"x": "customers.name orders.id", "y": "customers.id orders.customer_id"}),
        ("default.cte ", "orders", {"q": "orders.id", "p": "orders.customer_id"}),
        ("default.ali2 ", "orders", {"p": "orders.id", "q": "orders.customer_id"}),
        ("default.up ", "orders", {"big": "orders.id", "customer_id": "orders.customer_id"}),
        ("default.z3 ", "orders", {"a": "orders.id"}),
        ("default.z7 ", "orders", {name: f"orders.{name}" for name in ("id", "customer_id", "amount", "placed_at")}),
        ("TABLE z20", "star", {"amount": "star.amount"}),
        ("(twice, id)", "orders", {"twice": "orders.id", "id": "orders.customer_id"}),
        ("LIMIT 0", "", {}),
        ("WITH NO DATA", "", {}),
    ],
)
def test_only_edges_that_values_follow_are_left(words, inputs, columns):
    event = sent(recorded(words))
    assert [dataset["name"].split(".")[-1] for dataset in event["inputs"]] == inputs.split()
    assert edges(event) == columns


@pytest.mark.parametrize(("words", "made_up"), [("default.u ", "_generated_query"), ("MERGE", "$merge_row_id")])
def test_what_only_the_plan_has_is_not_sent(words, made_up):
    assert made_up in json.dumps(recorded(words))
    assert made_up not in json.dumps(sent(recorded(words)))


@pytest.mark.parametrize("words", ["id/0", "IF NOT EXISTS memory.default.a"])
def test_a_query_that_wrote_nothing_has_no_output(words):
    assert recorded(words)["outputs"]
    assert sent(recorded(words), backend="marquez")["outputs"] == []


@pytest.mark.parametrize(
    ("words", "whole"),
    [("made AS", True), ("placed_at = DATE", True), ("(twice, id)", False), ("MERGE", False), ("DELETE", False)],
)
def test_only_a_schema_with_all_columns_is_sent(words, whole):
    event = sent(recorded(words))
    assert ["schema" in dataset["facets"] for dataset in event["outputs"]] == [whole]
    assert not any("schema" in dataset["facets"] for dataset in event["inputs"])


def test_a_catalogs_tables_get_their_databases_names(catalogs):
    event = sent(recorded("made AS"), *joining(catalogs))
    assert names(event["inputs"] + event["outputs"]) == [(POSTGRES, "shop.raw.customers"), (POSTGRES, "shop.raw.made")]
    facets = event["outputs"][0]["facets"]
    assert names(facets["columnLineage"]["fields"]["id"]["inputFields"]) == [(POSTGRES, "shop.raw.customers")]
    assert [facets["dataSource"][key] for key in ("name", "uri")] == [POSTGRES, POSTGRES]
    assert "trino://" not in json.dumps(event)


def test_trinos_own_tables_and_another_trinos_keep_their_names(catalogs):
    event = recorded("information_schema")
    assert names(sent(event, *joining(catalogs))["inputs"]) == [(TRINO, "pg.information_schema.tables")]
    other = json.loads(json.dumps(recorded("made AS")).replace(TRINO, "trino://other:8080"))
    assert names(sent(other, *joining(catalogs))["outputs"]) == [("trino://other:8080", "pg.raw.made")]


@pytest.mark.parametrize(
    ("source", "target", "wanted"),
    [
        ({"namespace": TRINO, "name": "pg.*.*"}, {"namespace": "x://y", "name": "db.*.*"}, ("x://y", "db.raw.made")),
        ({"namespace": TRINO}, {"namespace": "trino://sql:443"}, (POSTGRES, "shop.raw.made")),
        ({"namespace": POSTGRES}, {"namespace": "postgres://pg:5432"}, ("postgres://pg:5432", "shop.raw.made")),
    ],
)
def test_aliases_have_the_last_word(catalogs, source, target, wanted):
    event = sent(recorded("made AS"), *joining(catalogs, [{"from": source, "to": target}]))
    assert names(event["outputs"]) == [wanted]


@pytest.mark.parametrize(
    ("spoil", "warnings"),
    [
        (lambda path: os.utime(path.with_name("pg.properties"), (1, 1)), 1),
        (lambda path: path.write_text('{"catalogs": []}'), 1),
        (Path.unlink, 0),
    ],
)
def test_nothing_is_joined_on_what_may_be_out_of_date(catalogs, caplog, spoil, warnings):
    edits = joining(catalogs)
    assert names(sent(recorded("made AS"), *edits)["outputs"]) == [(POSTGRES, "shop.raw.made")]
    spoil(catalogs)
    for _ in range(2):
        assert names(sent(recorded("made AS"), *edits)["outputs"]) == [(TRINO, "pg.raw.made")]
    assert len(caplog.records) == warnings


def test_no_misshapen_event_stops_the_relay(catalogs):
    def spoilt(node):
        for key in node if isinstance(node, dict) else range(len(node)):
            kept = node[key]
            for node[key] in (None, 1, "", [[]], {"a": 1}):
                yield
            node[key] = kept
            if isinstance(kept, dict | list):
                yield from spoilt(kept)

    event, edits = json.loads(json.dumps(recorded("TABLE z20"))), joining(catalogs)
    assert sum(bool(sent(event, *edits)) for _ in spoilt(event)) > 300
