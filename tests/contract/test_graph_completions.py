"""What the relay alone gets right, in a Marquez that we did not install."""

import pytest

from .events import child_of, event, facet, table


def test_untyped_columns_are_stored_once(marquez, pipeline):
    source, target = pipeline.table("src", "v", None), pipeline.table("dst", "v", None, v="src.v")
    pipeline.send(*(pipeline.run(day, [source], [target]) for day in range(3)))
    assert pipeline.schema("src") == pipeline.schema("dst") == [("v", "UNKNOWN")]
    assert pipeline.columns("dst.v") == {"src.v > dst.v"}


@pytest.mark.parametrize("source", ["unlisted", "", "b", "A b"])
@pytest.mark.parametrize("target", ["", "b"])
def test_column_lineage_needs_no_schema(pipeline, source, target):
    inputs = [] if source == "unlisted" else [pipeline.table("src", source)]
    pipeline.send(pipeline.run(0, inputs, [pipeline.table("dst", target, a="src.a")]))
    assert pipeline.columns("dst") == {"src.A > dst.a" if "A" in source else "src.a > dst.a"}
    assert pipeline.edges() == "src > dst"


def test_marquez_alone_drops_such_an_edge(marquez, pipeline):
    marquez.store(*pipeline.run(0, "src", [pipeline.table("dst", "b", a="src.a")]))
    assert pipeline.columns("dst") == set()


def test_a_source_column_adds_to_a_known_schema(pipeline):
    pipeline.send(pipeline.run(0, writes="src", job="fill"), pipeline.run(1, writes=[pipeline.table("dst", a="src.c")]))
    assert pipeline.schema("src") == [("a", "int"), ("b", "int"), ("c", "UNKNOWN")]


def test_only_direct_sources_are_edges(pipeline):
    def source(name, kind, subtype):
        return pipeline.field(name) | {"transformations": [{"type": kind, "subtype": subtype}]}

    direct, joined = source("src.a", "DIRECT", "IDENTITY"), source("src.b", "INDIRECT", "JOIN")
    filtered = source("src.c", "INDIRECT", "FILTER")
    target = pipeline.table("dst", "a b c")
    fields = {"a": {"inputFields": [direct, joined]}, "b": {"inputFields": []}, "c": {"transformationType": "MASKED"}}
    target["facets"]["columnLineage"] = facet(fields=fields, dataset=[filtered])
    pipeline.send(pipeline.run(0, [pipeline.table("src", "a b c")], [target]))
    assert pipeline.columns("dst") == {"src.a > dst.a"}
    kept = pipeline.dataset("dst")["facets"]["columnLineage"]
    assert kept["dataset"] == [filtered, joined]
    assert [kept["fields"][name]["inputFields"] for name in "abc"] == [[direct], [], []]


def test_facets_need_no_producer(marquez, namespace, pipeline):
    def bare(facets):
        return {name: {key: value for key, value in given.items() if key[0] != "_"} for name, given in facets.items()}

    target = pipeline.table("dst", a="src.a")
    target["facets"] = bare(target["facets"]) | {
        "documentation": {"description": "About"},
        "dataSource": {"name": "db", "uri": "db://here"},
        "symlinks": {"identifiers": []},
        "lifecycleStateChange": {"lifecycleStateChange": "CREATE"},
    }
    facets = bare(child_of(event(namespace, job="dag"))) | {"nominalTime": {"nominalStartTime": "2025-01-01T00:00:00Z"}}
    sent = event(namespace, run_facets=facets, outputs=[target])
    kind = {"processingType": "BATCH", "integration": "X", "jobType": "JOB"}
    sent["job"]["facets"] = {"sql": {"query": "SELECT 1"}, "jobType": kind, "sourceCodeLocation": {}}
    assert marquez.post(sent).status_code == 422
    pipeline.send([sent])
    assert pipeline.columns("dst") == {"src.a > dst.a"}


def test_the_list_of_sources_answers_again(marquez, namespace, pipeline):
    named = table(namespace, "named", dataSource=facet(name=namespace))
    marquez.sql("UPDATE sources SET connection_url = 'unknown' WHERE connection_url = ''")
    marquez.store(event(namespace, inputs=[table(namespace), named]))
    marquez.sql("UPDATE sources SET connection_url = '' WHERE name = 'default'")
    assert marquez.get("/sources").status_code == 500
    pipeline.send([event(namespace, inputs=[table(namespace), named])])
    urls = {source["name"]: source["connectionUrl"] for source in marquez.read("/sources")["sources"]}
    assert (urls["default"], urls[namespace]) == ("unknown", "unknown")


def test_a_failure_that_names_outputs_makes_no_version(marquez, pipeline):
    pipeline.send(pipeline.copy(0, "src", "dst"))
    before = pipeline.freshness("dst")
    pipeline.send(failed := pipeline.copy(1, "src", "dst", end="FAIL"))
    assert pipeline.freshness("dst") == before
    assert marquez.run(failed[0])["facets"]["lineageStack_unwritten"]["outputs"][0]["name"] == "dst"


def test_a_job_event_is_no_way_to_mend_edges_since_it_adds_a_version(pipeline):
    pipeline.send(pipeline.copy(0, "src", "dst"), pipeline.run(1)[:1])
    assert (pipeline.edges(), len(pipeline.freshness("dst")[-1])) == (">", 1)
    pipeline.send(pipeline.declare("src", "dst"))
    assert (pipeline.edges(), len(pipeline.freshness("dst")[-1])) == ("src > dst", 2)
