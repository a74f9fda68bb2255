"""`lineage-agent why`."""

from datetime import UTC, datetime, timedelta

import pytest

from event_log import NOW, run, table
from lineage_agent.graph import schedules
from lineage_agent.graph.model import micros, moment_of
from lineage_agent.monitor.history import History, Record
from lineage_agent.monitoring.checks.result import Status

HOURLY = {"timetable": {"delta": 3600.0}}


def dag(name, hours, *tasks, end="COMPLETE", timetable=None):
    """Each task is (name, reads, writes, end)."""
    about = {"dag": timetable or {}, "dagRun": {"run_id": f"scheduled__{hours}"}}
    own = run(
        name, hours, end=end, airflowDagRun=about, job_facets={"ownership": {"owners": [{"name": f"{name}-team"}]}}
    )
    error = {"errorMessage": {"message": "It broke"}}
    return own + [
        event
        for task, *more in tasks
        for event in run(f"{name}.{task}", hours + 0.01, *more, parent=own, airflow=about, **error)
    ]


@pytest.fixture
def chain(marquez):
    marquez.store(
        dag("load", 30, ("copy", "src", "raw")), dag("etl", 29, ("clean", "raw", "stage"), ("sum", "stage", "mart"))
    )


def causes(ask, *arguments):
    return [
        (one["root"], one["kind"], one["job"] and one["job"]["name"])
        for one in ask("why", *arguments, "--json")["causes"]
    ]


def test_the_furthest_failure_is_the_root_cause(chain, marquez, ask):
    assert "No job upstream has failed" in ask("why", "mart")
    marquez.store(
        dag("load", 6, ("copy", "src", "", "FAIL"), end="FAIL"), dag("etl", 5, ("clean", "raw", "", "FAIL"), end="FAIL")
    )
    assert ask("why", "mart").splitlines() == [
        "mart (db)",
        "Root cause: load.copy failed 6 hours ago: It broke",
        "  Owners: load-team",
        "  Path: raw -> etl.clean -> stage -> etl.sum -> mart",
        "Also: etl.clean failed 5 hours ago: It broke",
        "  Owners: etl-team",
        "Written by job etl.sum (etl-team; ran 29 hours ago)",
    ]
    assert 'note0>"load.copy failed 6 hours ago#58; It broke"] --- ' in ask("why", "mart", "--mermaid")
    assert causes(ask, "mart", "--at", (NOW - timedelta(hours=7)).isoformat()) == []
    marquez.store(dag("load", 1, ("copy", "src", "raw")))
    assert causes(ask, "mart") == [(True, "failed", "etl.clean")]


def test_a_task_without_datasets_can_be_the_cause_but_not_after_the_write(chain, marquez, ask):
    marquez.store(
        dag("etl", 5, ("clean", "raw", "stage"), ("sum", "stage", "mart"), ("mail", "", "", "FAIL"), end="FAIL")
    )
    assert causes(ask, "mart") == []
    marquez.store(dag("etl", 4, ("sensor", "", "", "FAIL"), end="FAIL"))
    assert causes(ask, "mart") == [(True, "failed", "etl.sensor")]


def test_a_dag_is_late_against_its_schedule_and_a_skipped_task_is_not(chain, marquez, ask):
    marquez.store(dag("load", 3, ("copy", "src", "raw"), timetable=HOURLY))
    (cause,) = ask("why", "mart", "--json")["causes"]
    assert cause["message"] == "load is late: a run was due 2 hours ago, and it last ran 3 hours ago."
    marquez.store(dag("load", 1.1, timetable=HOURLY))
    assert causes(ask, "mart") == []


def test_an_old_failure_that_the_table_has_outlived_is_no_cause(marquez, ask):
    marquez.store(run("backfill", 500, writes="t"), run("backfill", 400, end="FAIL"))
    assert causes(ask, "t") == [(True, "failed", "backfill")]
    marquez.store(run("daily", 1, writes="t"))
    assert causes(ask, "t") == []


def test_a_failed_assertion_or_check_and_a_column_that_went(marquez, ask, monkeypatch):
    bad = {"dataQualityAssertions": {"assertions": [{"assertion": "not_null", "column": "a", "success": False}]}}
    marquez.store(
        run("job", 9, [table("shop.raw.s", "a b")], "t"), run("job", 8, [table("shop.raw.s", "a b new")], "t")
    )
    assert causes(ask, "t") == []
    marquez.store(
        *(run("job", hours, [table("shop.raw.s", "a new")], "t") for hours in (7, 6)),
        run("test", 5, [table("t", facets=bad)], end="FAIL"),
    )
    words = dict.fromkeys(("host", "kind", "severity"), "x") | {
        "round": "table",
        "values": {},
        "checked_at": NOW - timedelta(hours=2),
    }
    records = [
        Record(name=name, subject=name, status=Status.BREACH, message="Too few.", **words)
        for name in ("raw.s.a", "other.s")
    ]
    monkeypatch.setattr("lineage_agent.monitor.history.read", lambda days: History(records, []))
    assert [(one["root"], one["message"]) for one in ask("why", "t", "--json")["causes"]] == [
        (True, "The schema of shop.raw.s changed 7 hours ago: b is gone."),
        (True, "The check raw.s.a failed 2 hours ago: Too few."),
        (False, "test found bad data in t 5 hours ago: not_null of a."),
    ]


def test_a_cycle_has_a_root(marquez, ask):
    marquez.store(run("a", 9, "x", "y"), run("b", 8, "y", "x"), run("a", 2, end="FAIL"), run("b", 1, end="FAIL"))
    assert sorted(causes(ask, "x")) == [(True, "failed", "a"), (True, "failed", "b")]


@pytest.mark.parametrize(
    ("timetable", "due"),
    [
        ({"expression": "0 6 * * *", "timezone": "Europe/Berlin"}, "2026-03-29 04:00"),  # the clocks change
        ({"expression": "@monthly", "timezone": 3600}, "2026-03-31 23:00"),
        ({"timetable": {"__var": {"expression": "30 2 * * MON-FRI", "timezone": "UTC"}}}, "2026-03-30 02:30"),
        ({"delta": 7200}, "2026-03-28 14:00"),
        ({"expression": "0 0 30 2 *"}, None),
        ({"expression": "0 0 * * *", "timezone": "../Mars"}, None),
        ({}, None),
    ],
)
def test_when_the_next_run_is_due(timetable, due):
    schedule = schedules.of_dag({"timetable": timetable})
    ticks = schedule and schedules.ticks_around(schedule, micros(datetime(2026, 3, 28, 12, tzinfo=UTC)))
    assert (ticks and f"{moment_of(ticks[1]):%Y-%m-%d %H:%M}") == due


def test_a_time_that_is_none(ask):
    assert "'yesterday' is no time" in ask("why", "t", "--at", "yesterday", status=2)
