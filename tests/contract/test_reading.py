"""Paging, order, graphs and names that are not there."""

import pytest

from .events import event, facet, table, then
from .stack import path


def pages(marquez, route, key, field, **query):
    answers = [marquez.read(route, limit=2, offset=offset, **query) for offset in (0, 2, 4)]
    assert answers[0]["totalCount"] == 3
    return [[item[field] for item in answer[key]] for answer in answers]


def node_ids(marquez, route, node, **query):
    return [found["id"].rpartition(":")[2] for found in marquez.read(route, nodeId=node, **query)["graph"]]


def test_runs_page_by_latest_start_and_unstarted_ones_come_last(marquez, namespace):
    new, old = event(namespace, "START", second=2), event(namespace, "START", second=1)
    unstarted = event(namespace, second=9)
    marquez.store(new, unstarted, old)
    ids = [sent["run"]["runId"] for sent in (new, old, unstarted)]
    assert pages(marquez, path("namespaces", namespace, "jobs", "job", "runs"), "runs", "id") == [ids[:2], ids[2:], []]
    assert marquez.read(path("namespaces", namespace, "jobs", "job"))["latestRun"]["id"] == ids[2]


def test_jobs_page_by_latest_update(marquez, namespace):
    marquez.store(*(event(namespace, job=job, second=second) for job, second in (("a", 1), ("b", 3), ("c", 2))))
    assert pages(marquez, path("namespaces", namespace, "jobs"), "jobs", "name") == [["b", "c"], ["a"], []]


def test_datasets_page_by_name(marquez, namespace):
    marquez.store(event(namespace, outputs=[table(namespace, name) for name in "cab"]))
    assert pages(marquez, path("namespaces", namespace, "datasets"), "datasets", "name") == [["a", "b"], ["c"], []]


def test_only_ten_datasets_of_a_page_have_their_facets(marquez, namespace):
    marquez.store(event(namespace, outputs=[table(namespace, name, {"id": "int"}) for name in "abcdefghijk"]))
    listed = marquez.read(path("namespaces", namespace, "datasets"))["datasets"]
    assert [bool(dataset["facets"]) for dataset in listed] == [True] * 10 + [False]
    assert all(dataset["fields"] for dataset in listed)


def test_dataset_is_updated_when_a_write_arrives_and_at_the_time_of_a_read(marquez, namespace):
    route = path("namespaces", namespace, "datasets", "table")
    marquez.store(event(namespace, outputs=[table(namespace)]))
    assert marquez.read(route)["updatedAt"] > "2025-02"
    marquez.store(read := event(namespace, job="reader", second=5, inputs=[table(namespace)]))
    assert marquez.read(route)["updatedAt"] == read["eventTime"]


def test_dataset_has_the_facets_of_its_reads_but_not_of_its_writes(marquez, namespace):
    written = table(namespace) | {"outputFacets": {"outputStatistics": facet(rowCount=1)}}
    read = table(namespace) | {"inputFacets": {"dataQualityMetrics": facet(rowCount=1, columnMetrics={})}}
    marquez.store(event(namespace, outputs=[written]), event(namespace, job="reader", second=1, inputs=[read]))
    assert marquez.read(path("namespaces", namespace, "datasets", "table"))["facets"] == read["inputFacets"]


def test_listed_job_has_the_datasets_of_its_latest_run(marquez, namespace):
    marquez.store(event(namespace, outputs=[table(namespace)]), event(namespace, "START", second=1))
    (listed,) = marquez.read(path("namespaces", namespace, "jobs"))["jobs"]
    assert listed["outputs"] == []


def test_events_page_within_a_half_open_window(marquez, namespace):
    times = [f"2020-01-0{day}T00:00:00Z" for day in range(1, 6)]
    marquez.store(*(event(namespace, eventTime=time) for time in times))
    query = (marquez, "/events/lineage", "events", "eventTime")
    window = {"after": times[1], "before": times[4]}
    assert pages(*query, **window) == [[times[3], times[2]], [times[1]], []]
    assert pages(*query, **window, sortDirection="asc") == [[times[1], times[2]], [times[3]], []]


def test_names_with_slashes_and_spaces(marquez, namespace):
    marquez.store(event(namespace, job="a/b é", outputs=[table(f"s3://{namespace}", "/in/a b.csv")]))
    assert marquez.read(path("namespaces", namespace, "jobs", "a/b é"))["name"] == "a/b é"
    assert marquez.read(path("namespaces", f"s3://{namespace}", "datasets", "/in/a b.csv"))["name"] == "/in/a b.csv"


@pytest.mark.parametrize(("end", "fields"), [("COMPLETE", ["id"]), ("FAIL", [])])
def test_output_gets_its_columns_when_its_run_completes(marquez, namespace, end, fields):
    route = path("namespaces", namespace, "datasets", "table")
    marquez.store(start := event(namespace, "START", outputs=[table(namespace, columns={"id": "int"})]))
    assert marquez.read(route)["currentVersion"] is None
    marquez.store(then(start, end, 1, outputs=[]))
    assert [field["name"] for field in marquez.read(route)["fields"]] == fields
    assert len(marquez.run(start)["outputDatasetVersions"]) == 1


def test_job_joins_the_graph_when_its_run_ends(marquez, namespace):
    marquez.store(start := event(namespace, "START", inputs=[table(namespace, "a")], outputs=[table(namespace, "b")]))
    assert node_ids(marquez, "/lineage", f"job:{namespace}:job") == ["job"]
    marquez.store(then(start, "COMPLETE", 1))
    assert node_ids(marquez, "/lineage", f"job:{namespace}:job") == ["a", "b", "job"]


def test_depth_counts_jobs(marquez, namespace):
    for source, target in ("ab", "bc", "cd"):
        sides = {"inputs": [table(namespace, source)], "outputs": [table(namespace, target)]}
        marquez.store(event(namespace, job=source + target, **sides))
    assert node_ids(marquez, "/lineage", f"job:{namespace}:ab", depth=1) == ["a", "b", "c", "ab", "bc"]
    assert node_ids(marquez, "/lineage", f"dataset:{namespace}:d") == ["a", "b", "c", "d", "ab", "bc", "cd"]


@pytest.mark.parametrize(("source_columns", "nodes"), [({"x": "int"}, ["x", "y"]), (None, [])])
def test_column_lineage_needs_the_schema_of_the_source(marquez, namespace, source_columns, nodes):
    lineage = facet(fields={"y": {"inputFields": [{"namespace": namespace, "name": "a", "field": "x"}]}})
    target = table(namespace, "b", {"y": "int"}, columnLineage=lineage)
    marquez.store(event(namespace, inputs=[table(namespace, "a", source_columns)], outputs=[target]))
    assert node_ids(marquez, "/column-lineage", f"dataset:{namespace}:b") == nodes
    assert node_ids(marquez, "/column-lineage", f"datasetField:{namespace}:b:y") == nodes


@pytest.mark.parametrize(
    ("column", "downstream", "count"),
    [
        ("wh.staging.customer_metrics:total_spent", "false", 2),
        ("wh.staging.customer_metrics:total_spent", "true", 3),
        ("wh.raw.orders:total", "true", 0),
    ],
)
def test_column_lineage_goes_downstream_when_asked_but_never_from_a_source(marquez, column, downstream, count):
    node = f"datasetField:postgres://warehouse.example.com:5432:{column}"
    assert len(node_ids(marquez, "/column-lineage", node, withDownstream=downstream)) == count


@pytest.mark.parametrize(
    ("route", "message"),
    [
        ("/namespaces/none", "Namespace 'none' not found."),
        ("/namespaces/none/datasets", "Namespace 'none' not found."),
        ("/namespaces/none/jobs/orders/runs", "Namespace 'none' not found."),
        ("/namespaces/demo/jobs/none", "Job 'none' not found."),
        ("/namespaces/demo/datasets/none", "Dataset 'none' not found."),
        ("/namespaces/demo/datasets/none/versions", "Dataset 'none' not found."),
        ("/lineage?nodeId=job:demo:none", "Job 'none' not found."),
        ("/lineage?nodeId=dataset:demo:none", "Dataset 'none' not found."),
        ("/column-lineage?nodeId=dataset:demo:none", "Could not find node"),
        ("/namespaces/a%3Fb", "HTTP 404 Not Found"),
        ("/jobs/runs/none", "HTTP 404 Not Found"),
        ("/none", "HTTP 404 Not Found"),
    ],
)
def test_not_found(marquez, route, message):
    answer = marquez.get(route)
    assert (answer.status_code, answer.json()["message"]) == (404, message)


def test_unknown_namespace_has_an_empty_job_listing(marquez):
    assert marquez.read("/namespaces/none/jobs") == {"jobs": [], "totalCount": 0}


@pytest.mark.parametrize("route", ["/lineage", "/namespaces?limit=-1"])
def test_bad_query(marquez, route):
    assert marquez.get(route).status_code == 400


def test_search_finds_names_by_a_pattern(marquez, namespace):
    marquez.store(event(namespace, job="Load", second=7, outputs=[table(namespace, "loaded")]))
    marquez.store(event(namespace, job="other"))

    def found(**query):
        return marquez.read("/search", namespace=namespace, **query)

    job = {"type": "JOB", "name": "Load", "namespace": namespace, "nodeId": f"job:{namespace}:Load"}
    assert found(q="lo", filter="job") == {"totalCount": 1, "results": [job | {"updatedAt": "2025-01-01T00:00:07Z"}]}
    assert {result["name"] for result in found(q="%")["results"]} == {"Load", "loaded", "other"}
    assert found(q="%", limit=2)["totalCount"] == 2
    assert marquez.get("/search").status_code == 400


def test_a_column_lists_the_input_fields_of_one_writer_and_the_edges_of_all(marquez, namespace, pipeline):
    marquez.store(*pipeline.copy(0, "x", "dst"), *pipeline.copy(1, "y", "dst", job="other"))
    graph = marquez.read("/column-lineage", nodeId=f"dataset:{namespace}:dst")["graph"]
    assert (len(graph[0]["data"]["inputFields"]), len(graph[0]["inEdges"])) == (1, 2)
