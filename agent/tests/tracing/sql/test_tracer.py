"""What the result says beyond its edges, and how the tracer behaves at its limits."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from lineage_agent.tracing.sql import model
from lineage_agent.tracing.sql.ddl import catalog_of
from lineage_agent.tracing.sql.model import MAX_CHARACTERS, Lineage
from lineage_agent.tracing.sql.show import as_json
from lineage_agent.tracing.sql.tracer import trace

CATALOG = catalog_of(
    """
    CREATE TABLE src (id integer, a character varying(5), b text[]);
    CREATE TABLE dst (LIKE src);
    CREATE VIEW inner_view AS SELECT id, a || b AS a FROM src;
    CREATE VIEW outer_view (x) AS SELECT a FROM inner_view WHERE id > 1;
    """,
    "postgres",
)
COPIED = "dst(a=src.a b=src.b id=src.id) <- src"
SECRET = "made-up-7f3k"


def traced(sql, **options):
    return trace(sql, "postgres", CATALOG, **options)


def test_each_use_has_its_kind():
    (output,) = traced("""
        INSERT INTO dst SELECT s.id, upper(s.a), array_agg(s.a) FROM src s JOIN src o ON o.b = s.b
        WHERE s.id > 1 GROUP BY 1, 2 ORDER BY rank() OVER (ORDER BY s.a), s.id""").outputs
    kinds = {column: [(source.column, *source.kinds) for source in output.columns[column]] for column in output.columns}
    assert kinds == {"id": [("id", "IDENTITY")], "a": [("a", "TRANSFORMATION")], "b": [("a", "AGGREGATION")]}
    assert {source.column: source.kinds for source in output.indirect} == {
        "a": ["GROUP_BY", "SORT"],
        "b": ["JOIN"],
        "id": ["FILTER", "GROUP_BY", "SORT"],
    }


def test_a_window_is_indirect_and_its_aggregate_is_direct():
    (output,) = traced("INSERT INTO dst SELECT sum(id) OVER (PARTITION BY a), lag(a) OVER () FROM src").outputs
    assert [source.kinds for column in ("id", "a") for source in output.columns[column]] == [
        ["AGGREGATION"],
        ["TRANSFORMATION"],
    ]
    assert [(source.column, source.kinds) for source in output.indirect] == [("a", ["WINDOW"])]


@pytest.mark.parametrize(
    ("sql", "changes"),
    [
        ("INSERT INTO dst TABLE src; DELETE FROM dst WHERE id = 1", {"dst": None}),
        ("CREATE TABLE t (a int); INSERT INTO t VALUES (1); ALTER TABLE t ADD b int", {"t": "CREATE"}),
        ("DELETE FROM dst", {"dst": "TRUNCATE"}),
        ("TRUNCATE dst, src; INSERT INTO dst VALUES (1)", {"dst": "OVERWRITE", "src": "TRUNCATE"}),
        ("DROP TABLE IF EXISTS t; CREATE TABLE t (a int)", {"t": "OVERWRITE"}),
        ("CREATE OR REPLACE VIEW outer_view AS SELECT 1 AS x", {"outer_view": "OVERWRITE"}),
        ("CREATE TABLE n (a int); DROP TABLE dst; ALTER TABLE n RENAME TO dst", {"dst": "OVERWRITE"}),
        ("ALTER TABLE dst ADD c int", {"dst": "ALTER"}),
        ("ALTER TABLE dst RENAME TO t", {"t": "RENAME"}),
        ("ALTER TABLE dst RENAME TO t; DROP TABLE t", {"dst": "DROP"}),
        ("CREATE TEMP TABLE dst (a int); DROP TABLE dst; DROP TABLE IF EXISTS t", {}),
    ],
)
def test_what_becomes_of_a_table(sql, changes):
    assert {output.table.name.table: output.change for output in traced(sql).outputs} == changes


def test_each_statement_says_what_it_did():
    texts = ["SET work_mem = 1; INSERT INTO dst TABLE src;", "CREATE TEMP TABLE x (a int); ALTER TABLE dst RENAME TO t"]
    assert [
        (
            part,
            action,
            [(effect.action, effect.table.table, effect.previous and effect.previous.table) for effect in effects],
        )
        for action, effects, part in traced(texts).statements
    ] == [
        (0, None, []),
        (0, "write", [("select", "src", None), ("write", "dst", None)]),
        (1, "create", []),
        (1, "rename", [("rename", "t", "dst")]),
    ]


def test_a_new_table_has_the_types_that_are_known():
    (output,) = traced("CREATE TABLE t AS SELECT *, id::bigint AS n, id + 1 AS m FROM src").outputs
    assert [column.type for column in output.table.columns] == ["int4", "varchar", "_text", "int8", None]


def test_a_view_is_traced_down_to_tables():
    found = as_json(traced("INSERT INTO dst (a) SELECT x FROM outer_view"))
    assert found["columns"] == {"public.dst.a": ["public.outer_view.x"]}
    assert found["views"] == {"public.outer_view.x": ["public.src.a", "public.src.b"]}


def test_each_unknown_table_is_named():
    reasons = {item.reason for item in traced("INSERT INTO t SELECT a FROM s").unresolved}
    assert reasons == {"the catalog has no table t", "the catalog has no table s"}


def test_the_result_survives_json():
    lineage = traced("INSERT INTO dst SELECT 1, x, nope FROM outer_view WHERE x > ''; ALTER TABLE dst RENAME TO t")
    loaded = model.load(Lineage, json.loads(json.dumps(lineage)))
    assert all(lineage)
    assert as_json(loaded) == as_json(lineage)
    assert loaded.statements == lineage.statements


class Watched:
    def __init__(self, failing=None):
        self.asked, self.failing = [], failing

    def __getattr__(self, question):
        self.asked.append(question)
        if question == self.failing:
            raise ConnectionError(SECRET)
        return getattr(CATALOG, question)


def test_a_script_asks_each_question_once():
    catalog = Watched()
    trace(
        "CREATE TABLE t AS SELECT f(a) FROM src; SET search_path = x, public; DROP TABLE t; TABLE dst",
        "postgres",
        catalog,
    )
    assert catalog.asked == ["session", "tables", "functions"]


@pytest.mark.parametrize("question", ["session", "tables"])
def test_without_a_catalog_there_are_tables_but_no_edges(question, sketch):
    lineage = trace("INSERT INTO public.dst (a) SELECT a FROM public.src", "postgres", Watched(question))
    assert sketch(lineage) == "dst(a?) <- src !"
    assert {item.reason for item in lineage.unresolved} == {"the catalog could not be read (ConnectionError)"}


@pytest.mark.parametrize("dialect", ["postgres", "duckdb", "snowflake", "mysql"])
@pytest.mark.parametrize(
    "sql",
    [
        "INSERT INTO dst SELEC '{}' FROM",
        "INSERT INTO dst SELECT 'insert into {}",
        "INSERT INTO dst SELECT * FROM '{}'",
        "INSERT INTO dst SELECT * FROM dblink('password={}', 'x') t (a int)",
        "DO $$ BEGIN EXECUTE 'insert into a.{}'; END $$",
        "EXECUTE IMMEDIATE 'insert into a.{}'",
        "COPY dst FROM 's3://{}'",
        "MERGE '{}'",
        "CREATE TABLE t AS CREATE THING '{}'",
        "INSERT INTO dst SELECT json_extract(nope, '$.[{}') FROM src",
    ],
)
def test_no_literal_is_quoted_or_logged(sql, dialect, caplog):
    lineage = trace(sql.format(SECRET), dialect, CATALOG)
    assert lineage.unresolved
    assert "made" not in json.dumps(lineage).lower() + caplog.text


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT * FROM src WHERE 1 IN (" + "1234567, " * 120_000 + "1)",
        "TABLE src UNION ALL VALUES " + "(1, 'it''s', NULL), " * 55_000 + "(1, '', NULL)",
        "SELECT * FROM src WHERE " + "1 = 1 AND " * 5000 + "true",
        "TABLE src" + " UNION ALL TABLE src" * 5000,
        "WITH c0 AS (TABLE src)"
        + "".join(f", c{n + 1} AS (SELECT x.id + y.id id, x.a, y.b FROM c{n} x, c{n} y)" for n in range(300))
        + " TABLE c300",
        "SELECT * FROM (" * 150 + "TABLE src" + ") q" * 150,
        "SELECT id, a, " + "ARRAY[" * 40 + "b" + "]" * 40 + " FROM src",
    ],
    ids=["IN", "VALUES", "AND", "UNION", "CTEs", "subqueries", "arrays"],
)
def test_a_long_statement_is_traced(sql, sketch):
    assert sketch(traced(f"INSERT INTO dst {sql}")) == COPIED


def test_a_long_list_keeps_its_one_column(sketch):
    assert sketch(traced(f"INSERT INTO dst (a) SELECT 1 IN ({'1, ' * 300}id) FROM src")) == "dst(a=src.id) <- src"


def test_a_statement_that_is_too_deep_costs_only_itself(sketch):
    assert sketch(traced(f"SELECT {'(' * 5000}1{')' * 5000}; INSERT INTO dst TABLE src")) == f"{COPIED} !"


@pytest.mark.parametrize(
    ("arguments", "options", "reason"),
    [
        (("INSERT INTO dst TABLE src", "postgres"), {"seconds": 0}, "the time limit of 0 s was reached"),
        # sqlglot tries every way of nesting joins that have no condition.
        (("SELECT 1 FROM src" + " JOIN src" * 60, "postgres"), {"seconds": 0.2}, "the time limit of 0.2 s was reached"),
        ((" " * MAX_CHARACTERS + ";", "postgres"), {}, "the SQL is longer than 4,000,000 characters"),
        (("SELECT 1", "nope"), {}, "There is no dialect nope. Use one of sqlglot's, such as postgres."),
        ((None, "postgres"), {}, "the tracer failed (TypeError)"),
    ],
    ids=["no time", "endless", "too long", "dialect", "no text"],
)
def test_a_limit_or_a_fault_gives_only_its_reason(arguments, options, reason):
    assert trace(*arguments, CATALOG, **options) == Lineage(unresolved=[model.Unresolved(None, "", reason)])


def test_a_catalog_needs_no_sqlglot():
    code = "import sys, lineage_agent.tracing.sql.catalogs; sys.exit('sqlglot' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=Path(model.__file__).parents[3]).returncode == 0
