"""The page that the gateway gets."""

import os
import socket
import threading
from datetime import UTC, datetime

import pytest

from event_log import run
from lineage_agent.graph.catalog import CatalogError
from lineage_agent.graph.reader import Graph
from lineage_agent.graph.report.period import Period
from lineage_agent.graph.report.reading import read
from lineage_agent.graph.report.serving import Pages, serve


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setattr("lineage_agent.graph.report.serving._FRESH_SECONDS", 3600)
    return tmp_path / "report.html"


def test_a_page_is_shared_while_it_is_fresh_and_then_made_anew(path):
    pages = Pages(iter("ab").__next__, path, patience=60)
    assert [pages.current(), pages.current()] == [b"a", b"a"]
    assert path.stat().st_mode & 0o777 == 0o600
    os.utime(path, (0, 0))
    assert pages.current() == b"b"


def test_the_last_page_stands_in_for_one_that_is_slow_or_fails(path, caplog):
    path.write_text("old")
    os.utime(path, (0, 0))
    assert Pages(lambda: 1 / 0, path, patience=60).current() == b"old"
    assert "ZeroDivisionError" in caplog.text

    made, ready = [], threading.Event()
    pages = Pages(lambda: made.append(ready.wait(60)) or "new", path, patience=0)
    assert [pages.current(), pages.current()] == [b"old", b"old"]
    ready.set()
    while pages.is_busy:
        ready.wait()
    assert (pages.current(), made) == (b"new", [True])


@pytest.mark.parametrize(
    ("make", "status", "end"), [(lambda: "é", b"200", "\r\n\r\né"), (lambda: 1 / 0, b"503", "lineage-monitor-report\n")]
)
def test_it_answers_and_ends_when_idle(path, make, status, end):
    with socket.create_server(("127.0.0.1", 0)) as listener, socket.create_connection(listener.getsockname()) as client:
        client.sendall(b"GET / HTTP/1.1\r\n\r\n")
        serve(listener, Pages(make, path), idle_seconds=0.05)
        with client.makefile("rb") as stream:
            answer = stream.read()
    assert (answer.split()[1], answer.endswith(end.encode())) == (status, True)


def test_a_visitor_gets_the_graph_while_marquez_is_away(marquez, tmp_path):
    def reading(**options):
        with Graph(marquez, folder=tmp_path) as graph:
            return read(graph, Period(datetime.now(UTC), 7), **options)

    marquez.store(run("job", 1, "t"))
    assert reading(served=True).gaps == []
    marquez.broken = {"events": 503}
    found = reading(served=True)
    assert ([key.name for key in found.datasets], "Marquez cannot be read" in found.gaps[0]) == (["t"], True)
    with pytest.raises(CatalogError):
        reading()
