"""The report's rules, and its reader when Marquez misbehaves."""

import json
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from lineage_agent.cli import main
from lineage_agent.graph import catalog
from lineage_agent.graph.catalog import Catalog, CatalogError, of_connection
from lineage_agent.graph.model import Column, Key, Use
from lineage_agent.graph.reader import Graph
from lineage_agent.graph.report import drift
from lineage_agent.graph.report.figures import percentile
from lineage_agent.graph.report.period import Period
from lineage_agent.graph.report.reading import Reading, read
from lineage_agent.graph.runs import Run
from lineage_agent.monitoring.checks.result import Status
from lineage_agent.monitoring.monitor import summary
from lineage_agent.monitoring.monitor.record import Record

pytestmark = pytest.mark.usefixtures("own_graphs")

NOW = datetime(2026, 3, 16, 12, tzinfo=UTC)
WEEK = Period(NOW, 7)
TABLE = Key("db", "orders")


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


def test_percentile_is_the_nearest_rank():
    assert [percentile(values, 95) for values in (range(1, 101), range(1, 21), [3, None, 1], [None])] == [
        95,
        19,
        3,
        None,
    ]


def changes(*sightings):
    runs = [
        Run(
            "1",
            Key("a", name),
            0,
            0,
            inputs={TABLE: Use(dataset=TABLE, columns=tuple(map(Column, *zip(*columns.items(), strict=True))))},
        )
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


def test_a_brief_500_is_waited_out(server):
    server.answers["namespaces"].insert(0, 500)
    assert Catalog(server.url).get("namespaces") == {"namespaces": [{"name": "a"}]}


@pytest.mark.parametrize(
    ("answer", "message"), [(401, "token or login"), (302, "HTTP 302"), (503, "HTTP 503"), (b"<html>", "Marquez's API")]
)
def test_a_marquez_that_cannot_be_read_gives_no_report(server, answer, message):
    server.answers["events/lineage"] = [answer]
    graph = Graph(Catalog(server.url.replace("://", "://me:hunter2@")))
    with graph, pytest.raises(CatalogError, match=message) as raised:
        read(graph, WEEK)
    assert "hunter2" not in str(raised.value)


def test_a_reader_login_goes_before_the_token(server):
    connection = {"url": server.url, "token": "secret"}
    of_connection(connection).get("namespaces")
    of_connection(connection | {"reader": {"username": "me", "password": "p@/:"}}).get("namespaces")
    assert server.logins == ["Bearer secret", "Basic bWU6cEAvOg=="]


@pytest.mark.parametrize("option", [("--days", "0"), ("--stale-hours", "0"), ("--output", "."), ("--url", "marquez")])
def test_the_command_names_a_bad_option(server, tmp_path, capsys, option):
    status = main(["report", "--url", server.url, "--output", str(tmp_path / "page.html"), *option])
    error = capsys.readouterr().err
    assert (status, server.logins) == (2, [])
    assert option[0] in error or "URL is no HTTP URL" in error


def test_a_login_is_not_sent_over_plain_http(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("lineage_agent.commands._graph.Catalog", None)
    assert main(["report", "--output", str(tmp_path / "page"), "--url", "http://me:hidden@marquez.invalid"])
    error = capsys.readouterr().err
    assert "--allow-http" in error and "hidden" not in error
