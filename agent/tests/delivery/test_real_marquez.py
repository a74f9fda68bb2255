"""Repairs and order, validated by a real Marquez. TEST_MARQUEZ_URL names one that may be filled with test events."""

import json
import os
import random
import string
import uuid
from datetime import UTC, datetime, timedelta
from urllib.parse import quote
from urllib.request import urlopen

import pytest

from lineage_agent.spool.writer import write_event

URL = os.environ.get("TEST_MARQUEZ_URL", "").rstrip("/")
FACET = {"_producer": "https://example.com/p", "_schemaURL": "https://example.com/s"}

pytestmark = pytest.mark.skipif(not URL, reason="TEST_MARQUEZ_URL is not set")


def get(path):
    with urlopen(f"{URL}/api/v1{path}", timeout=60) as response:
        return json.load(response)


def awkward_events(template):
    chance = random.Random(1)

    # Random, because PostgreSQL compresses an index row before it measures it.
    def long(alphabet=string.ascii_letters):
        return "".join(chance.choices(alphabet, k=6000))

    def build(job=None, run_facets=None, **facets):
        dataset = {"namespace": "kafka://a:1,b:2", "name": long(), "facets": {k: FACET | v for k, v in facets.items()}}
        run = {"runId": str(uuid.uuid4()), "facets": run_facets or {}}
        return json.dumps(template | {"run": run, "job": job or template["job"], "outputs": [dataset]}).encode()

    wide = long([chr(code) for code in range(0x20000, 0x2A000)])
    parent = FACET | {"run": {"runId": str(uuid.uuid4())}, "job": {"namespace": long(), "name": long()}}
    return [
        build({"namespace": long(), "name": long()}, {"parent": parent}),
        build({"namespace": "team a/é", "name": ""}),
        build(schema={"fields": [{"name": wide, "type": long()}, {"name": "", "type": "text"}]}),
        build(symlinks={"identifiers": [{"namespace": "hive://a b", "name": long(), "type": "TABLE"}]}),
        build(dataSource={"uri": "s3://bucket/my file.csv"}),
    ]


def test_repaired_events_are_stored_and_listed(spool, start_relay, refused_events, eventually):
    events = [*refused_events, *awkward_events(json.loads(refused_events[3]))]
    for body in events:
        write_event(spool, body)
    relay = start_relay(spool, URL)
    eventually(lambda: relay.get()["backlog"] == 0)
    assert relay.get()["repaired"] == len(events)
    for event in map(json.loads, events):
        state = get(f"/jobs/runs/{event['run']['runId']}")["state"]
        assert state == {"FAIL": "FAILED", "COMPLETE": "COMPLETED"}[event["eventType"]]
    namespaces = [namespace["name"] for namespace in get("/namespaces?limit=1000")["namespaces"]]
    assert "mysql://db.example.com:3306" in namespaces
    for namespace in namespaces:
        for kind in ("datasets", "jobs"):
            assert kind in get(f"/namespaces/{quote(namespace, safe='')}/{kind}")


def entangled_events(space):
    """Twelve DAGs that first name the same namespaces, source and tables at once, and write some tables in turn."""
    chance, ids = random.Random(2), {}

    def table(name, kind="int", source=None):
        facets = {
            "schema": {"fields": [{"name": "id", "type": kind}]},
            "dataSource": {"name": space, "uri": "postgres://db"},
        }
        if source:
            origin = {"namespace": f"db-{space}", "name": source, "field": "id"}
            facets["columnLineage"] = {"fields": {"id": {"inputFields": [origin]}}}
        return {"namespace": f"db-{space}", "name": name, "facets": {k: FACET | v for k, v in facets.items()}}

    def build(job, turn, kind, parent=None, **datasets):
        run = {"runId": ids.setdefault((job, turn), str(uuid.uuid4())), "facets": {}}
        if parent:
            run["facets"]["parent"] = FACET | {
                "run": {"runId": ids[parent, turn]},
                "job": {"namespace": space, "name": parent},
            }
        return {"eventType": kind, "run": run, "job": {"namespace": space, "name": job}, **datasets}

    def dag(number):
        name = f"dag{number}"
        for turn in range(2):
            source = chance.choice(["customers", "customers", f"shared{number % 3}"])
            target = chance.choice([f"own{number}", f"shared{(number + 1) % 3}"])
            inputs, outputs = [table(source)], [table(target, chance.choice(["int", "int", "bigint"]), source)]
            yield build(name, turn, "START")
            yield build(f"{name}.task", turn, "START", name, inputs=inputs)
            yield build(f"query{number}", turn, "COMPLETE", f"{name}.task", inputs=inputs, outputs=outputs)
            yield build(f"{name}.task", turn, chance.choice(["COMPLETE", "FAIL"]), name, inputs=inputs)
            yield build(name, turn, "COMPLETE")

    # These bring the relay up to its pace first.
    events = [build(f"plain{number}", 0, "START") for number in range(40)]
    events += [event for step in zip(*map(dag, range(12)), strict=True) for event in step]
    for number, event in enumerate(events):
        at = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(seconds=number)
        event.update(eventTime=at.isoformat(), producer=FACET["_producer"], schemaURL=FACET["_schemaURL"])
    return events, ids


def stored_graph(space, ids):
    """Without generated ids, and without a table's updatedAt, which Marquez alone moves at any read."""
    run_names = {run: name for name, run in ids.items()}
    found, versions, writers = {}, {}, {}
    for dataset in get(f"/namespaces/db-{space}/datasets?limit=100")["datasets"]:
        path = f"/namespaces/db-{space}/datasets/{dataset['name']}"
        history = get(f"{path}/versions?limit=100")["versions"]
        versions |= {version["version"]: (dataset["name"], version["createdAt"]) for version in history}
        found[dataset["name"]] = {
            "versions": [(v["createdAt"], run_names.get((v["createdByRun"] or {}).get("id"))) for v in history],
            "current": versions[dataset["currentVersion"]],
            "columns": sorted((field["name"], field["type"]) for field in dataset["fields"]),
        }
    runs = {name: get(f"/jobs/runs/{run_id}") for run_id, name in run_names.items()}
    for name, run in runs.items():
        writers |= {item["datasetVersionId"]["version"]: str(name) for item in run["outputDatasetVersions"]}
    for name, run in runs.items():
        read = [item["datasetVersionId"] for item in run["inputDatasetVersions"]]
        origins = sorted((version["name"], writers.get(version["version"], "")) for version in read)
        found[name] = run["state"], run["startedAt"], run["endedAt"], origins
    for job in get(f"/search?q=%25&filter=job&namespace={space}&limit=1000")["results"]:
        details = get(f"/namespaces/{space}/jobs/{job['name']}")
        edges = [sorted(dataset["name"] for dataset in details[side]) for side in ("inputs", "outputs")]
        found["job", job["name"]] = details["parentJobName"], run_names[details["latestRun"]["id"]], edges
    return found


def test_concurrent_delivery_stores_what_serial_delivery_does(tmp_path, start_relay, eventually):
    graphs = []
    for senders in (1, 16):
        space, spool = f"order-{uuid.uuid4().hex[:8]}", tmp_path / str(senders)
        spool.mkdir()
        events, ids = entangled_events(space)
        batches = [[event] for event in events] if senders == 1 else [events]
        relay = start_relay(spool, URL, f"--max-senders={senders}")
        for batch in batches:
            for event in batch:
                write_event(spool, json.dumps(event).encode())
            while left := len(os.listdir(spool / "queue")):
                eventually(lambda spool=spool, left=left: len(os.listdir(spool / "queue")) < left)
        assert "Cannot deliver" not in relay.log.read_text()
        graphs.append(stored_graph(space, ids))
    assert ("job", "dag0.task.query0") in graphs[0]
    assert graphs[1] == graphs[0]
