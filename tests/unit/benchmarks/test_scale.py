"""The scale benchmark's events are what its figures say they are, and what its copies in SQL rely on."""

import json
import re
from datetime import UTC, datetime, timedelta

import pytest

from benchmarks.scale import pipelines

END = datetime(2030, 3, 1, 0, 3, tzinfo=UTC)


@pytest.fixture(scope="module")
def dag_runs():
    return [pipelines.dag_run(number, END) for number in range(pipelines.DAGS)]


def datasets(events):
    return [dataset for event in events for dataset in event["inputs"] + event["outputs"]]


def test_a_day_has_the_stated_size(dag_runs):
    events = [event for run in dag_runs for event in run]
    schemas = {(item["name"], json.dumps(item["facets"]["schema"]["fields"])) for item in datasets(events)}
    assert len(events) == pipelines.EVENTS == 4000
    assert len({event["job"]["name"] for event in events}) == len({event["run"]["runId"] for event in events}) == 2000
    assert len(schemas) == len(dict(schemas)) == 5000
    assert sum(len(json.loads(fields)) == 100 for _, fields in schemas) == 60
    assert sum(event["eventType"] == "FAIL" for event in events) == 20


def test_lanes_share_no_table(dag_runs):
    used = {(item["name"], number % pipelines.LANES) for number, run in enumerate(dag_runs) for item in datasets(run)}
    assert len(used) == len(dict(used))


def test_every_run_id_has_the_prefix_and_every_time_lies_in_the_day(dag_runs):
    text = json.dumps(dag_runs)
    assert set(re.findall(r'"(?:runId|taskUuid)": "(\w{8})-', text)) == {f"{pipelines.ID_PREFIX:08x}"}
    times = sorted(map(datetime.fromisoformat, re.findall(r"\d{4}-\d\d-\d\dT[\d:.]+\+00:00", text)))
    assert END - timedelta(days=1) == times[0] < times[-1] < END
