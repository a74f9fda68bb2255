"""Reads runs and the graph back from Marquez. Nothing here knows which engine made them.

Marquez's routes for jobs, a job's runs and datasets read all of their history at each call, so none is used.
"""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime, timedelta
from itertools import count, islice
from typing import Any
from uuid import UUID

from .clock import Deadline
from .errors import BrokenHop, Hop
from .lineage import Dataset, Job, Lineage, Run
from .service import Service, dig, segment

PAGE = 100
MAX_EVENTS = 2000
MAX_NAMES = 1_000_000


def stored_namespace(namespace: str) -> str:
    """The name under which Marquez files a namespace."""
    return re.sub(r"[^a-zA-Z0-9:/_.@+-]", "_", namespace)


class Marquez:
    def __init__(self, settings: Mapping[str, Any], deadline: Deadline) -> None:
        self._client = Service("marquez", settings, Hop.MARQUEZ, deadline)
        self.url = self._client.url

    def check(self, namespace: str) -> None:
        """Fail unless Marquez and its database answer. The namespace need not exist yet."""
        self._get(f"/namespaces/{segment(stored_namespace(namespace))}", "name")

    def run(self, run_id: str, job: Job) -> Run | None:
        """`job` is as an event names it. Marquez tells its own name for it once the run has ended."""
        item = self._get(f"/jobs/runs/{_stored_id(run_id)}", "id", whole=True)
        return _run(job.namespace, dig(item, "jobVersion", "name") or job.name, item) if item else None

    def runs_mentioning(self, text: str, since: datetime) -> list[Run]:
        """Only the events tell the runs' ids. The runs tell what Marquez has made of them."""
        runs: dict[str, Run | None] = {}
        for event in self.events(since, datetime.now(UTC)):
            if text in json.dumps(event):
                run_id, job = event["run"]["runId"], event["job"]
                if run_id not in runs:
                    item = self._get(f"/jobs/runs/{_stored_id(run_id)}", "id", whole=True)
                    runs[run_id] = _run(job["namespace"], job["name"], item) if item else None
                if run := runs[run_id]:
                    _add_columns(run, event)
        return list(filter(None, runs.values()))

    def events(self, start: datetime, end: datetime) -> Iterator[dict[str, Any]]:
        """The newest events of every namespace, by the producer's clock."""
        margin = timedelta(seconds=1)
        return islice(self.all_events(start - margin, end + margin), MAX_EVENTS)

    def all_events(self, after: datetime, before: datetime) -> Iterator[dict[str, Any]]:
        for offset in count(0, PAGE):
            query = {"after": _timestamp(after), "before": _timestamp(before), "limit": PAGE, "offset": offset}
            page = self._get("/events/lineage", "events", query) or []
            yield from page
            if len(page) < PAGE:
                return

    def count_events(self, after: datetime, before: datetime) -> int:
        query = {"after": _timestamp(after), "before": _timestamp(before), "limit": 0}
        return int(self._get("/events/lineage", "totalCount", query))

    def events_at(self, run: Run, moment: str | None) -> list[dict[str, Any]]:
        """The events of one run around its `started_at` or `ended_at`."""
        if not moment:
            return []
        time = datetime.fromisoformat(moment)
        return [event for event in self.events(time, time) if dig(event, "run", "runId") == run.id]

    def read_columns(self, run: Run) -> None:
        """Add a run's column lineage from its own events: a dataset's facets may be those of any other run."""
        if not run.lineage.outputs:
            return
        for moment in (run.ended_at, run.started_at):
            for event in self.events_at(run, moment):
                _add_columns(run, event)
            if run.lineage.columns:
                return

    def jobs(self, prefix: str) -> dict[Job, datetime]:
        """The jobs of every namespace whose name starts so, each with the time of its last event."""
        found = self._get("/search", "results", {"q": prefix, "filter": "job", "limit": MAX_NAMES}) or []
        return {
            Job(item["namespace"], item["name"]): datetime.fromisoformat(item["updatedAt"])
            for item in found
            if item["name"].startswith(prefix)
        }

    def table_graph(self, job: Job, depth: int = 0) -> dict[Job, Lineage]:
        """The edges that Marquez draws for a job. With a `depth` of 1, also for the jobs that share a dataset."""
        query = {"nodeId": f"job:{job.namespace}:{job.name}", "depth": depth}
        jobs = (node["data"] for node in self._get("/lineage", "graph", query) or [] if node["type"] == "JOB")
        return {
            Job(data["namespace"], data["name"]): Lineage(
                set(map(Dataset.of, data["inputs"])), set(map(Dataset.of, data["outputs"]))
            )
            for data in jobs
        }

    def column_graph(self, table: Dataset) -> dict[str, set[str]]:
        """The edges that Marquez draws into a table's columns, whichever job made them."""
        query = {"nodeId": f"dataset:{table.namespace}:{table.name}", "depth": 1}
        nodes = self._get("/column-lineage", "graph", query) or []
        names = {node["id"]: "{dataset}.{field}".format_map(node["data"]) for node in nodes}
        # A node's inputFields are those of one version of its table. Its edges are all, and start at the node itself.
        return {
            names[node["id"]]: {names[edge["destination"]] for edge in node["inEdges"]}
            for node in nodes
            if node["inEdges"]
        }

    def datasets(self) -> dict[Dataset, str]:
        """Every dataset that is not hidden, under each of its names, with the time of its last update."""
        found = self._get("/search", "results", {"q": "%", "filter": "dataset", "limit": MAX_NAMES}) or []
        return {Dataset.of(item): item["updatedAt"] for item in found}

    def datasets_around(self, table: Dataset) -> dict[Dataset, dict[str, Any]]:
        """A dataset and the others of one of its jobs, with their columns, under their primary names only."""
        nodes = self._get("/lineage", "graph", {"nodeId": f"dataset:{table.namespace}:{table.name}", "depth": 0}) or []
        return {Dataset.of(node["data"]): node["data"] for node in nodes if node["type"] == "DATASET"}

    def _get(self, path: str, key: str, query: Mapping[str, Any] | None = None, whole: bool = False) -> Any:
        answer = self._client.request("GET", f"/api/v1{path}", query)
        data = answer.data
        if answer.status == 200 and key in data:
            return data if whole else data[key]
        # A wrong path gets a 404 too, but only a missing object is named in quotes.
        if answer.status == 404 and re.search("' not found|Could not find node", str(data.get("message"))):
            return None
        if answer.status == 500:
            raise BrokenHop(
                Hop.MARQUEZ_DATABASE,
                f"Marquez at {self.url} runs but cannot read its data ({answer}). "
                "Start its PostgreSQL, and look for the reason in Marquez's log.",
                transient=True,
            )
        transient = answer.status > 500 or answer.status == 429
        if transient:
            advice = "Start Marquez behind that proxy, and read its log."
        elif answer.status in (401, 403):
            advice = "Give a reader's login or token in the marquez option: a producer's token can only post."
        else:
            advice = "That is not Marquez's API. Set marquez.url to the part before /api/v1, usually on port 5000."
        raise BrokenHop(Hop.MARQUEZ, f"{self.url} answered {answer}. {advice}", transient=transient)


def _stored_id(run_id: str) -> UUID:
    """Marquez makes a UUID of any other text."""
    try:
        return UUID(run_id)
    except ValueError:
        return UUID(bytes=hashlib.md5(run_id.encode(), usedforsecurity=False).digest(), version=3)


def _run(namespace: str, job: str, item: Mapping[str, Any]) -> Run:
    inputs, outputs = (
        {Dataset.of(version["datasetVersionId"]) for version in item.get(key) or []}
        for key in ("inputDatasetVersions", "outputDatasetVersions")
    )
    return Run(
        id=item["id"],
        namespace=namespace,
        job=job,
        state=item["state"],
        lineage=Lineage(inputs, outputs),
        facets=item.get("facets") or {},
        started_at=item.get("startedAt"),
        ended_at=item.get("endedAt"),
    )


def _add_columns(run: Run, event: Mapping[str, Any]) -> None:
    for output in event.get("outputs") or []:
        for column, facet in (dig(output, "facets", "columnLineage", "fields") or {}).items():
            run.lineage.add_column(output["name"], column, facet.get("inputFields") or [])


def _timestamp(time: datetime) -> str:
    return time.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
