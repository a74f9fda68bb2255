"""Events for the tests: recorded ones, and builders of small ones."""

from pathlib import Path
from uuid import uuid4

DATA = Path(__file__).parents[1] / "data"


def recorded(name):
    return (DATA / f"{name}.jsonl").read_bytes().splitlines()


def facet(**content):
    return {"_producer": "https://example.com/producer", "_schemaURL": "https://example.com/facet.json", **content}


def event(namespace, kind="COMPLETE", *, job="job", second=0, run_facets=None, **rest):
    return {
        "eventType": kind,
        "eventTime": f"2025-01-01T00:00:{second:02}Z",
        "producer": "https://example.com/producer",
        "run": {"runId": str(uuid4()), "facets": run_facets or {}},
        "job": {"namespace": namespace, "name": job},
        **rest,
    }


def then(earlier, kind, second, **rest):
    """Another event of the same run."""
    return {**earlier, "eventType": kind, "eventTime": f"2025-01-01T00:00:{second:02}Z", **rest}


def child_of(parent):
    return {"parent": facet(run={"runId": parent["run"]["runId"]}, job=parent["job"])}


def table(namespace, name="table", columns=None, **facets):
    if columns:
        facets["schema"] = facet(fields=[{"name": column, "type": kind} for column, kind in columns.items()])
    return {"namespace": namespace, "name": name, "facets": facets}
