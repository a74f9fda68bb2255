"""The agent's reader gets every page of every listing."""

from datetime import UTC, datetime

import pytest

from lineage_agent.graph.catalog import Catalog, CatalogError, Key

from .events import event, table, then


@pytest.fixture
def catalog(marquez):
    return Catalog(marquez.api.removesuffix("/api/v1"), page_size=2)


def test_namespaces_and_datasets(marquez, catalog, namespace):
    spaces = [f"s3://{namespace}/{number}" for number in range(3)]
    names = ["a/b c", "d?e#f", "g%20h", "é", "z"]
    marquez.store(event(namespace, outputs=[table(space, name, {"id": "int"}) for space in spaces for name in names]))
    assert {namespace, *spaces} <= set(catalog.namespaces())
    datasets = catalog.datasets(spaces[0])
    assert sorted(dataset.key.name for dataset in datasets) == sorted(names)
    assert all(len(list(catalog.versions(dataset.key))) == 1 for dataset in datasets)


def test_jobs_and_events_that_share_one_instant(marquez, catalog, namespace):
    times = ["2021-01-01T00:00:00.123456Z"] + ["2021-01-01T00:00:01Z"] * 7 + ["2021-01-01T00:00:02Z"]
    sent = [event(namespace, job=f"job{number}", eventTime=time) for number, time in enumerate(times)]
    marquez.store(*sent)
    names = [one["job"]["name"] for one in sent]
    assert sorted(job.key.name for job in catalog.jobs(namespace)) == names
    read = catalog.events(datetime(2021, 1, 1, tzinfo=UTC), datetime(2021, 1, 2, tzinfo=UTC))
    assert sorted(one["job"]["name"] for one in read if one["job"]["namespace"] == namespace) == names


def test_a_job_has_its_runs_and_versions_come_newest_first(marquez, catalog, namespace):
    marquez.store(event(namespace, job="reader", inputs=[table(namespace)]))
    for second, end in ((1, "COMPLETE"), (3, "FAIL"), (5, "COMPLETE")):
        start = event(namespace, "START", second=second, outputs=[table(namespace, columns={f"c{second}": "int"})])
        marquez.store(start, then(start, end, second + 1))
    job, dataset = Key(namespace, "job"), Key(namespace, "table")
    (listed,) = (found for found in catalog.jobs(namespace) if found.key == job)
    ends = sorted((run.ended_at.second, run.state) for run in listed.latest_runs)
    assert ends == [(2, "COMPLETED"), (4, "FAILED"), (6, "COMPLETED")]
    versions = [
        ([column["name"] for column in version.columns], version.run and version.run.state, version.job)
        for version in catalog.versions(dataset, skip=1)
    ]
    assert versions == [(["c3"], "FAILED", job), (["c1"], "COMPLETED", job), ([], None, None)]


def test_what_is_not_there_is_an_error_and_no_empty_list(catalog):
    with pytest.raises(CatalogError, match="HTTP 404 to GET /api/v1/namespaces/none/datasets") as raised:
        catalog.datasets("none")
    assert raised.value.status == 404
