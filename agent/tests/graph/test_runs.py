"""What the graph takes from a run's events."""

import pytest

from event_log import run, table
from lineage_agent.graph.facts import of_event
from lineage_agent.graph.model import Column, Key, Source
from lineage_agent.graph.runs import fold

TABLE = Key("db", "orders")


def folded(*kinds, **last):
    (start,) = run("job", 1, end=None)
    events = [start | {"eventType": kind} for kind in kinds]
    events[-1] |= last
    return fold([of_event(event)._replace(at=(1 + second) * 10**6) for second, event in enumerate(events)])


@pytest.mark.parametrize(
    ("kinds", "state", "seconds"),
    [
        (["START", "RUNNING", "COMPLETE"], "completed", 2),
        (["START", "FAIL", "COMPLETE"], "failed", None),
        (["COMPLETE"], "completed", None),
        (["COMPLETE", "START"], "completed", None),
        (["START", "OTHER"], "open", None),
        (["START", "ABORT"], "aborted", None),
    ],
)
def test_a_run_gets_its_state_from_all_its_events(kinds, state, seconds):
    found = folded(*kinds)
    assert (found.state, found.seconds) == (state, seconds)


@pytest.mark.parametrize(("count", "rows"), [(0, 0), (5, 5), (-1, None), ("5", None), (True, None), (2**64, None)])
def test_rows_count_once_and_only_if_they_are_a_count(count, rows):
    written = table("orders") | {"outputFacets": {"outputStatistics": {"rowCount": count}}}
    assert folded("COMPLETE", "COMPLETE", outputs=[written]).rows.get(TABLE) == rows


@pytest.mark.parametrize(("airflow", "wrote"), [("success", True), ("skipped", False)])
def test_airflows_database_overrules_a_failure(airflow, wrote):
    marked = {"runId": "1", "facets": {"lineageStack_reconciled": {"airflowState": airflow}}}
    found = folded("START", "FAIL", "COMPLETE", run=marked)
    assert (found.state, found.wrote) == ("completed", wrote)


@pytest.mark.parametrize(("producer", "partial"), [("spark", False), ("urn:lineage-stack:relay", True)])
def test_a_schema_that_the_relay_made_is_not_the_tables(producer, partial):
    schema = {"_producer": producer, "fields": [{"name": "id", "type": "UNKNOWN"}]}
    use = folded("COMPLETE", outputs=[table("orders", facets={"schema": schema})]).outputs[TABLE]
    assert (use.columns, use.partial) == ((Column("id"),), partial)


def test_a_source_that_only_filters_is_indirect():
    written = table("orders", a="s.a s.b", indirect="s.c")
    written["facets"]["columnLineage"]["fields"]["a"]["inputFields"][1]["transformations"] = [{"type": "INDIRECT"}]
    use, source = folded("COMPLETE", outputs=[written]).outputs[TABLE], Key("db", "s")
    assert use.sources == {"a": (Source(source, "a"), Source(source, "b", False))}
    assert use.indirect == (Source(source, "c", False),)


def test_only_the_first_line_of_an_error_is_kept_and_without_its_login():
    facets = {"errorMessage": {"message": "No way to postgresql://me:hunter2@db/x\nTraceback"}}
    error = folded("FAIL", run={"runId": "1", "facets": facets}).error
    assert (error.startswith("No way to postgresql://"), "hunter2" in error, "Traceback" in error) == (
        True,
        False,
        False,
    )


@pytest.mark.parametrize("odd", [None, 1, "x", [], [None], {}, [{"name": 1}], {"fields": [1, {"name": None}]}])
def test_no_facet_has_a_shape_that_stops_the_graph(odd):
    names = "schema columnLineage symlinks documentation dataQualityAssertions outputStatistics"
    written = table("orders", facets=dict.fromkeys(names.split(), odd))
    facets = dict.fromkeys(["parent", "airflow", "errorMessage", "lineageStack_code", "lineageStack_unresolved"], odd)
    assert folded("COMPLETE", outputs=[written], inputs=odd, run={"runId": "1", "facets": facets}).wrote
