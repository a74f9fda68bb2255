"""Lifecycle states and row counts, from statements whose tables the parser has found."""

import pytest

from lineage_agent.tracing.statements import Change, Statement, changes, row_counts


@pytest.mark.parametrize(
    ("script", "kind"),
    [
        ("INSERT INTO t SELECT 1", None),
        ("UPDATE t SET x = 'DROP TABLE t'", None),
        ("DELETE FROM t\nWHERE(x > 1); INSERT INTO t VALUES (1)", None),
        ("CREATE TABLE IF NOT EXISTS t (x int)", None),
        ("CREATE TEMP TABLE t (x int); DROP TABLE t", None),
        ("create unlogged table t (x int); ALTER TABLE t ADD y int; INSERT INTO t VALUES (1)", "CREATE"),
        ("SELECT 1 AS x INTO t", "CREATE"),
        ("ALTER TABLE t RENAME x TO y", "ALTER"),
        ("TRUNCATE t", "TRUNCATE"),
        ('DELETE FROM "a where b"', "TRUNCATE"),
        ("INSERT INTO t VALUES (1); DELETE FROM t", "TRUNCATE"),
        ("DELETE FROM t; WITH s AS (SELECT 1) INSERT INTO t SELECT * FROM s", "OVERWRITE"),
        ("DROP TABLE IF EXISTS t; CREATE TABLE t AS SELECT 1", "OVERWRITE"),
        ("CREATE OR REPLACE VIEW t AS SELECT 1", "OVERWRITE"),
        ("CREATE TABLE t (x int); DROP TABLE t", "DROP"),
    ],
)
def test_what_became_of_a_table(script, kind):
    found = changes(Statement(sql, [], ["t"]) for sql in script.split(";"))
    assert found == ({"t": Change(kind)} if kind else {})


def test_a_table_that_is_swapped_in_is_not_reported_as_dropped():
    script = [
        Statement("CREATE TABLE new AS SELECT 1", [], ["new"]),
        Statement("DROP TABLE t", [], ["t"]),
        Statement("ALTER TABLE new RENAME TO t", ["new"], ["t"]),
    ]
    assert changes(script) == {"t": Change("RENAME", "new")}


def test_rows_are_summed_by_what_the_statement_does():
    counted = [("DELETE FROM t", 7), ("INSERT INTO t SELECT 1", 3), ("UPDATE t SET x = 1", 2), ("SELECT ' into '", 1)]
    assert row_counts([*counted, ("ANALYZE t", 0)]) == {"deleted": 7, "written": 5, "read": 1}
