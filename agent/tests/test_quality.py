"""Assertions and metrics on a real PostgreSQL, through both drivers, and as a script's events."""

import copy
import json
import re
from contextlib import closing
from pathlib import Path

import event_schemas
import psycopg
import psycopg2
import pytest

from lineage_agent.emitter import Run
from lineage_agent.errors import AgentError
from lineage_agent.quality import (
    Assertion,
    Outcome,
    QualityError,
    from_great_expectations,
    measure,
    not_in_future,
    not_negative,
    not_null,
)
from lineage_agent.tables import table

WAREHOUSE = (Path(__file__).parents[2] / "examples/warehouse.sql").read_text()
RESULTS = re.search(r"CREATE TABLE IF NOT EXISTS data_quality.*?;", WAREHOUSE, re.DOTALL)[0]
ASSERTIONS = [not_null("id"), not_negative("total"), not_in_future("day")]


@pytest.fixture(params=[psycopg, psycopg2])
def db(request, postgresql_socket):
    """Nothing is committed, so each test starts afresh."""
    with closing(request.param.connect(host=postgresql_socket, port=5432, user="postgres")) as connection:
        sql(connection, f"CREATE SCHEMA data_quality; {RESULTS} CREATE TABLE orders (id int, total numeric, day date)")
        sql(connection, "INSERT INTO orders VALUES (1, 0, current_date), (2, 5, '2020-01-01'), (3, NULL, NULL)")
        yield connection


def sql(connection, query):
    cursor = connection.cursor()
    cursor.execute(query)
    return cursor.fetchall() if cursor.description else None


def failed(report):
    return {outcome.name: outcome.bad_rows for outcome in report.outcomes if not outcome.passed}


def event_of(report, db, spool):
    with Run("check", inputs=[table(db, "orders").checked(report)], spools=[spool]):
        pass
    return json.loads(max(spool.glob("queue/*")).read_bytes())


def test_good_rows_pass(db):
    report = measure(db, "orders", ASSERTIONS)
    report.raise_for_status()
    assert (report.rows, report.score) == (3, 100)
    assert (report.nulls, report.distinct) == ({"id": 0, "total": 1, "day": 1}, {"id": 3, "total": 2, "day": 2})


@pytest.mark.parametrize(
    ("row", "name"),
    [("NULL, 1, NULL", "not_null"), ("4, -0.01, NULL", "not_negative"), ("4, 1, current_date + 2", "not_in_future")],
)
def test_each_assertion_fails_on_its_own_bad_row(db, row, name):
    sql(db, f"INSERT INTO orders VALUES ({row})")
    report = measure(db, "orders", ASSERTIONS)
    assert (failed(report), report.score) == ({name: 1}, 75)
    with pytest.raises(QualityError, match=rf"{name} on \w+ \(bad rows: 1\)"):
        report.raise_for_status()


def test_the_score_counts_a_row_once_and_never_rounds_up(db):
    sql(db, "INSERT INTO orders SELECT generate_series(1, 99996); INSERT INTO orders VALUES (NULL, -1, '2999-01-01')")
    assert measure(db, "orders", ASSERTIONS).score == 99.99


def test_an_empty_table_fails(db):
    sql(db, "DELETE FROM orders")
    report = measure(db, "orders", ASSERTIONS)
    assert (failed(report), report.score) == ({"not_empty": None}, 0)


def test_names_stay_names(db):
    sql(db, """CREATE TABLE "100% a""b" ("x""; --%s" text, doc json); INSERT INTO "100% a""b" VALUES ('b', '{}')""")
    sql(db, 'ALTER TABLE data_quality.check_results RENAME TO "r%s"')
    report = measure(db, '"100% a""b"', [Assertion("starts", 'x"; --%s', "{column} NOT LIKE 'a%'")], ["doc"])
    assert (failed(report), report.distinct["doc"]) == ({"starts": 1}, 1)
    assert report.store(db, 'data_quality."r%s"', dataset="d", run_id="r") == 8
    assert table(db, '"100% a""b"').name == 'postgres.public.100% a"b'


def test_a_missing_table_or_column_is_named(db):
    with pytest.raises(AgentError, match=r"no table or view raw\.orders"):
        measure(db, "raw.orders", ASSERTIONS)
    with pytest.raises(AgentError, match=r"no column ID\. It has id, total, day"):
        measure(db, "orders", [not_null("ID")])


def test_a_second_try_replaces_its_own_results_only(db):
    for run_id in ("first", "second", "second"):
        sql(db, "INSERT INTO orders VALUES (NULL)")
        measure(db, "orders", [not_null("id")]).store(db, "data_quality.check_results", dataset="d", run_id=run_id)
    query = "SELECT run_id, kind, column_name, value, passed FROM data_quality.check_results WHERE name = 'not_null'"
    assert sorted(sql(db, query)) == [("first", "assertion", "id", 1, False), ("second", "assertion", "id", 3, False)]


def test_a_report_goes_out_as_the_standard_facets(db, spool):
    sql(db, "INSERT INTO orders VALUES (NULL)")
    event = event_of(measure(db, "orders", [not_null("id")]), db, spool)
    assert event_schemas.validate(event) >= {"dataQualityAssertions", "dataQualityMetrics", "schema"}
    (dataset,) = event["inputs"]
    assert dataset["facets"]["schema"]["fields"][0] == {"name": "id", "type": "int4"}
    assert dataset["inputFacets"]["dataQualityAssertions"]["assertions"] == [
        {"assertion": "not_empty", "success": True},
        {"assertion": "not_null", "column": "id", "success": False, "actual": "1 bad rows"},
        {"assertion": "score", "success": False, "expected": "100", "actual": "75"},
    ]
    metrics = dataset["inputFacets"]["dataQualityMetrics"]
    assert (metrics["rowCount"], metrics["columnMetrics"]) == (4, {"id": {"nullCount": 1, "distinctCount": 3}})

    for spoil in (lambda found: found.pop("columnMetrics"), lambda found: found.update(rowCount="4")):
        spoilt = copy.deepcopy(event)
        spoil(spoilt["inputs"][0]["inputFacets"]["dataQualityMetrics"])
        with pytest.raises((TypeError, AssertionError)):
            event_schemas.validate(spoilt)


def test_results_of_great_expectations_become_a_report(db, spool):
    def result(kind, success, counts, **kwargs):
        return {"success": success, "expectation_config": {"type": kind, "kwargs": kwargs}, "result": counts}

    not_be_null, between = "expect_column_values_to_not_be_null", "expect_column_values_to_be_between"
    results = [
        result(not_be_null, False, {"element_count": 3, "unexpected_count": 1}, column="day"),
        result(between, True, {"element_count": 3, "unexpected_count": 0, "missing_count": 1}, column="total"),
        result(not_be_null, True, {"element_count": 1, "unexpected_count": 0}, column="day", row_condition="id = 1"),
        result(not_be_null, False, {}, column="absent"),
    ]
    report = from_great_expectations({"results": results})
    assert (report.rows, report.nulls, report.score) == (3, {"day": 1, "total": 1}, None)
    assert report.outcomes[::3] == [Outcome(not_be_null, "day", False, 1), Outcome(not_be_null, "absent", False)]
    assert "dataQualityAssertions" in event_schemas.validate(event_of(report, db, spool))
