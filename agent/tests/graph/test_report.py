"""The report's rules, and its reader when Marquez misbehaves."""

import json
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from lineage_agent.cli import main
from lineage_agent.graph import catalog
from lineage_agent.graph.catalog import Catalog, CatalogError, Key, of_connection
from lineage_agent.graph.report import drift
from lineage_agent.graph.report.activity import Activity, Use, fold
from lineage_agent.graph.report.figures import percentile
from lineage_agent.graph.report.period import Period
from lineage_agent.graph.report.reading import Reading, read
from lineage_agent.monitoring.checks.result import Status
from lineage_agent.monitoring.monitor import summary
from lineage_agent.monitoring.monitor.record import Record

NOW = datetime(2026, 3, 16, 12, tzinfo=UTC)
WEEK = Period(NOW, 7)
TABLE = Key("db", "orders")


def event(kind, second=0, **more):
    moment = (NOW - timedelta(hours=1) + timedelta(seconds=second)).isoformat()
    base = {"eventType": kind, "eventTime": moment, "run": {"runId": "1"}, "job": {"namespace": "a", "name": "job"}}
    return base | more


@pytest.fixture
def server(monkeypatch):
    """Gives each path its queued answers, and then repeats the last one."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.logins.append(self.headers["Authorization"])
            queued = server.answers[self.path.partition("?")[0].removeprefix("/api/v1/")]
            answer = queued.pop(0) if len(queued) > 1 else queued[0]
            self.send_response(answer if isinstance(answer, int) else 200)
            self.end_headers()
            self.wfile.write(answer if isinstance(answer, bytes) else json.dumps(answer).encode())

    monkeypatch.setattr(catalog, "_PAUSES", (0, 0, 0))
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.logins = f"http://127.0.0.1:{server.server_port}", []
        server.answers = {"events/lineage": [{"events": []}], "namespaces": [{"namespaces": [{"name": "a"}]}]}
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def job(name):
    return {"namespace": "a", "name": name, "updatedAt": NOW.isoformat(), "inputs": [], "outputs": []}


def test_percentile_is_the_nearest_rank():
    assert [percentile(values, 95) for values in (range(1, 101), range(1, 21), [3, None, 1], [None])] == [
        95,
        19,
        3,
        None,
    ]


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
    (run,) = fold(event(kind, second) for second, kind in enumerate(kinds)).values()
    assert (run.state, run.seconds) == (state, seconds)


@pytest.mark.parametrize(("count", "rows"), [(0, 0), (5, 5), (-1, None), ("5", None), (True, None)])
def test_rows_count_once_and_only_if_they_are_a_count(count, rows):
    sent = event("COMPLETE", outputs=[TABLE._asdict() | {"outputFacets": {"outputStatistics": {"rowCount": count}}}])
    (run,) = fold([sent, sent]).values()
    assert run.outputs[TABLE].rows == rows


def changes(*sightings):
    runs = [
        Activity(Key("a", name), NOW, state="completed", inputs={TABLE: Use(tuple(columns.items()))})
        for name, columns in sightings
    ]
    found, _ = drift.find(Reading(datasets={TABLE: None}, runs=runs))
    return [(change.added, change.removed, change.retyped) for change in found]


def test_engines_that_name_types_differently_are_no_drift():
    assert changes(*[("spark", {"id": "integer"}), ("sql", {"id": "int4"})] * 2, ("sql", {"id": ""})) == []


def test_a_change_counts_once_for_all_who_see_it_and_again_when_it_comes_back():
    old, new = {"id": "int"}, {"id": "int", "x": "text"}
    added, removed = ([("x", "text")], [], []), ([], [("x", "text")], [])
    seen = [(name, columns) for columns in (old, new, old, new) for name in "ab"]
    assert changes(*seen) == [added, removed, added]


def test_a_check_has_its_counts_by_day_and_is_marked_when_it_stops():
    def record(name, minutes_ago, status):
        words = dict.fromkeys(("host", "kind", "severity", "message"), "x")
        moment = NOW - timedelta(minutes=minutes_ago)
        return Record(checked_at=moment, round="pulse", name=name, status=Status(status), values={}, **words)

    disk = [record("disk", 7 * 1440, "breach"), record("disk", 1440, "breach"), record("disk", 5, "ok")]
    running, stopped = summary.rows([*disk, record("old", 305, "ok"), record("old", 300, "ok")], WEEK)
    assert [(day["ok"], day["breach"]) for day in running["days"]] == [(0, 0)] * 5 + [(0, 1), (1, 0)]
    assert (running["status"], running["silent"], stopped["silent"]) == ("ok", False, True)


def test_a_job_that_a_tie_pushed_off_its_page_is_found(server):
    server.answers["namespaces/a/jobs"] = [{"jobs": list(map(job, names))} for names in ("ab", "b", "abc")]
    assert sorted(found.key.name for found in Catalog(server.url, page_size=2).jobs("a")) == ["a", "b", "c"]


def test_a_brief_500_is_waited_out(server):
    server.answers["namespaces"].insert(0, 500)
    assert Catalog(server.url).namespaces() == ["a"]


def test_broken_listings_leave_gaps_that_are_named(server):
    server.answers = {
        "events/lineage": [{"events": [event("COMPLETE")]}],
        "namespaces": [500],
        "namespaces/a/jobs": [{"jobs": [job("job")]}],
        "namespaces/a/datasets": [500],
    }
    reading = read(Catalog(server.url), WEEK)
    assert len(reading.runs) == 1
    assert [gap.partition(":")[0] for gap in reading.gaps] == [
        "Namespaces without an event in these days are missing",
        "The namespace a is incomplete",
    ]


@pytest.mark.parametrize(
    ("answer", "message"), [(401, "token or login"), (302, "HTTP 302"), (503, "HTTP 503"), (b"<html>", "Marquez's API")]
)
def test_a_marquez_that_cannot_be_read_gives_no_report(server, answer, message):
    server.answers["namespaces"] = [answer]
    with pytest.raises(CatalogError, match=message) as raised:
        read(Catalog(server.url.replace("://", "://me:hunter2@")), WEEK)
    assert "hunter2" not in str(raised.value)


def test_a_reader_login_goes_before_the_token(server):
    connection = {"url": server.url, "token": "secret"}
    of_connection(connection).namespaces()
    of_connection(connection | {"reader": {"username": "me", "password": "p@/:"}}).namespaces()
    assert server.logins == ["Bearer secret", "Basic bWU6cEAvOg=="]


@pytest.mark.parametrize("option", [("--days", "0"), ("--stale-hours", "0"), ("--output", "."), ("--url", "marquez")])
def test_the_command_names_a_bad_option(server, tmp_path, capsys, option):
    status = main(["report", "--url", server.url, "--output", str(tmp_path / "page.html"), *option])
    error = capsys.readouterr().err
    assert (status, server.logins) == (2, [])
    assert option[0] in error or "URL is no HTTP URL" in error


def test_a_login_is_not_sent_over_plain_http(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("lineage_agent.commands.report.Catalog", None)
    assert main(["report", "--output", str(tmp_path / "page"), "--url", "http://me:hidden@marquez.invalid"])
    error = capsys.readouterr().err
    assert "--allow-http" in error and "hidden" not in error


def test_airflows_database_overrules_a_failure():
    marked = event("COMPLETE", 2, run={"runId": "1", "facets": {"lineageStack_reconciled": {}}})
    (run,) = fold([event("START"), event("FAIL", 1), marked]).values()
    assert run.state == "completed"


@pytest.mark.parametrize(("producer", "columns"), [("spark", (("id", ""),)), ("urn:lineage-stack:relay", ())])
def test_a_schema_that_the_relay_made_is_not_the_tables(producer, columns):
    schema = {"_producer": producer, "fields": [{"name": "id", "type": "UNKNOWN"}]}
    (run,) = fold([event("COMPLETE", outputs=[TABLE._asdict() | {"facets": {"schema": schema}}])]).values()
    assert run.outputs[TABLE].columns == columns
