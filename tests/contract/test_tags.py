"""Marquez shows the declared tags, owners and descriptions, and keeps all else as it was."""

from urllib.parse import quote

import pytest

from lineage_agent.graph.catalog import Catalog
from lineage_agent.graph.questions.view import View
from lineage_agent.graph.reader import Graph
from lineage_agent.graph.tags.declarations import parse
from lineage_agent.graph.tags.showing import Wanted, show
from lineage_agent.graph.tags.tagging import Tagging
from lineage_agent.upkeep.backup.postgres import Database

from .events import facet
from .stack import PASSWORD, path

pytestmark = pytest.mark.usefixtures("rules")
TEXT = "It's 100% \\ $1 :x; <b>é</b>\nand more"


@pytest.fixture
def declare(marquez, namespace, tmp_path_factory):
    """Each name is within the test's namespace."""
    access = {"url": f"postgresql://marquez:{quote(PASSWORD, safe='')}@127.0.0.1:{marquez.db_port}/marquez"}

    def shown(entries, tags=()):
        declared = parse([entry | {"name": f"{namespace}/{name}"} for name, entry in entries.items()], tags)
        with Graph(Catalog(marquez.api.removesuffix("/api/v1")), folder=tmp_path_factory.getbasetemp()) as graph:
            graph.update(since=0)
            with graph.db.reading():
                return show(access, Wanted.of(Tagging(View(graph.db), declared)))

    yield shown
    show(access, Wanted())


def tags(pipeline, name):
    found = pipeline.dataset(name)
    every = {"": found["tags"]} | {field["name"]: field["tags"] for field in found["fields"]}
    return {column: " ".join(sorted(listed)) for column, listed in every.items() if listed}


def descriptions(pipeline, name):
    found = pipeline.dataset(name)
    return found["description"], {field["name"]: field["description"] for field in found["fields"]}["a"]


def test_tags_come_and_go_with_their_paths_and_those_set_by_hand_stay(marquez, pipeline, declare):
    def copy(day, source, target):
        reads, writes = pipeline.table(source.partition(".")[0]), pipeline.table(target, a=source, b="other.b")
        return pipeline.run(day, [reads], [writes], job=target, code=str(day))

    pipeline.send(copy(1, "src.a", "mid"), copy(1, "mid.a", "end"), pipeline.run(1, "mid", "blob", job="script"))
    by_hand = path("namespaces", pipeline.namespace, "datasets", "end", "tags", "PII")
    assert marquez.http.post(marquez.api + by_hand, json={}).ok
    entries = {"src.a": {"tags": ["pii"]}, "mid": {"tags": ["gold"], "owners": ["Team o'Data"]}}
    assert declare(entries, [{"name": "gold", "description": TEXT}])
    assert tags(pipeline, "mid") == {"": "GOLD PII owner:Team o'Data", "a": "PII"}
    assert tags(pipeline, "src") == tags(pipeline, "end") == {"": "PII", "a": "PII"}
    assert tags(pipeline, "blob") == dict.fromkeys(["", "a", "b"], "MAYBE:PII")
    assert marquez.sql("SELECT description FROM tags WHERE name = 'GOLD'") == [(TEXT,)]

    pipeline.send(copy(2, "src.b", "mid"))
    declare(entries)
    assert (tags(pipeline, "mid"), tags(pipeline, "end")) == ({"": "GOLD owner:Team o'Data"}, {"": "PII"})
    declare({})
    assert [tags(pipeline, name) for name in ("src", "mid", "blob", "end")] == [{}, {}, {}, {"": "PII"}]
    assert marquez.sql("SELECT name FROM tags WHERE name ~ 'GOLD|PII|owner:'") == [("PII",)]


def test_all_outlives_later_events_and_makes_nothing_fresh(marquez, pipeline, declare):
    documented = pipeline.table("out", a="src.a")
    documented["facets"]["documentation"] = facet(description="The producer's.")
    pipeline.send(pipeline.run(1, "src", [documented]))
    before = pipeline.freshness("out"), pipeline.freshness("src"), pipeline.edges(), pipeline.columns("out")
    entries = {"out": {"description": TEXT}, "out.a": {"description": "A.", "tags": ["x"]}, "*.c": {"tags": ["y"]}}
    assert [declare(entries), declare(entries)] == [4, 0]
    assert (pipeline.freshness("out"), pipeline.freshness("src"), pipeline.edges(), pipeline.columns("out")) == before

    pipeline.send(pipeline.run(2, "src", [pipeline.table("out", "a c", "text")]), pipeline.run(3, "out", job="reader"))
    assert (descriptions(pipeline, "out"), tags(pipeline, "out")) == ((TEXT, "A."), {"": "X", "a": "X"})
    declare(entries | {"out": {"description": "New."}})
    assert (descriptions(pipeline, "out"), tags(pipeline, "out")) == (("New.", "A."), {"": "X Y", "a": "X", "c": "Y"})
    declare({})
    assert descriptions(pipeline, "out") == ("The producer's.", None)
    assert marquez.sql("SELECT count(*) FROM pg_trigger WHERE tgname = 'lineage_tags'") == [(0,)]


def test_a_restore_keeps_them_or_they_come_back(marquez, pipeline, declare, tmp_path):
    database = Database("marquez", "marquez", ["--username=marquez"], marquez.psql[:4])
    entries = {"out": {"description": "Ours.", "tags": ["x"]}}
    pipeline.send(pipeline.copy(1, "src", "out"))
    database.dump(tmp_path / "before")
    declare(entries)
    database.dump(tmp_path / "after")
    for day, (dump, changes) in enumerate((("before", 2), ("after", 0)), 2):
        database.replace(tmp_path / dump)
        assert declare(entries) == changes
        pipeline.send(pipeline.copy(day, "src", "out"))
        assert (descriptions(pipeline, "out"), tags(pipeline, "out")) == (("Ours.", None), {"": "X"})
