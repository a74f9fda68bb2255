"""The repairs, validated by a real Marquez. TEST_MARQUEZ_URL names one that may be filled with test events."""

import json
import os
import random
import string
import uuid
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
