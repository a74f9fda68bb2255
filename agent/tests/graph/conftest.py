import json

import psycopg
import pytest

from event_log import EventLog
from lineage_agent.cli import main
from lineage_agent.graph import mirror
from lineage_agent.graph.reader import Graph


@pytest.fixture
def marquez(monkeypatch):
    monkeypatch.setattr(mirror, "PAGE", 8)
    return EventLog()


@pytest.fixture
def access(postgresql_socket):
    url = f"postgresql://postgres@/postgres?host={postgresql_socket}&port=5432"
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute("DROP SCHEMA IF EXISTS lineage_graph CASCADE; CREATE TABLE IF NOT EXISTS airflows ()")
    return {"url": url}


@pytest.fixture(params=["PostgreSQL", "a file"])
def updated(request, marquez, tmp_path):
    """Gives the test's graph after an update, and ready to be read."""
    access = request.getfixturevalue("access") if request.param == "PostgreSQL" else None
    opened = []

    def update(**options):
        while opened:
            opened.pop().__exit__(None, None, None)
        graph = Graph(marquez, access, tmp_path)
        opened.append(graph)
        graph.progress = graph.update(**options)
        opened.append(graph.db.reading())
        opened[-1].__enter__()
        return graph

    yield update
    while opened:
        opened.pop().__exit__(None, None, None)


@pytest.fixture
def ask(marquez, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("lineage_agent.commands._graph.graph_for", lambda _: Graph(marquez, folder=tmp_path))

    def command(*arguments, status=0):
        assert main(list(arguments)) == status
        output = capsys.readouterr()
        return output.err if status else json.loads(output.out) if "--json" in arguments else output.out

    return command
