"""The routes of Marquez that the graph reads, in memory, and events to fill them with."""

from datetime import UTC, datetime, timedelta
from uuid import uuid4

from lineage_agent.graph.catalog import Catalog, CatalogError
from lineage_agent.graph.facts import of_event
from lineage_agent.graph.model import Key, moment_of, parse_time

NOW = datetime.now(UTC).replace(microsecond=0)


class EventLog(Catalog):
    def __init__(self):
        super().__init__("http://marquez.invalid")
        self.log, self.deleted, self.declared, self.broken = [], set(), {}, {}
        self.events_read = self.events_counted = 0

    def store(self, *runs):
        self.log += [(parse_time(one["eventTime"]), one, of_event(one)) for events in runs for one in events]

    def lose(self, chosen):
        self.log = [entry for entry in self.log if not chosen(entry[1])]

    def get(self, *route, retry=True, **query):
        if status := self.broken.get(route[0]):
            raise CatalogError(f"HTTP {status}", status)
        if route[0] == "events":
            after, before = parse_time(query["after"]), parse_time(query["before"])
            found = [event for at, event, _ in self.log if after <= at < before]
            page = found[: int(query["limit"])]
            self.events_read += len(page)
            self.events_counted += len(found)
            return {"events": page, "totalCount": len(found)}
        if route[0] == "search":
            listed = [
                one for one in self._names(query["filter"]).items() if query.get("namespace") in (None, one[0][0])
            ]
            if any(not key.name for key, _ in listed):
                raise CatalogError("HTTP 500", 500)
            return {"results": [key._asdict() | {"updatedAt": at} for key, at in listed if key not in self.deleted]}
        if route[0] == "lineage":
            job = Key(*query["nodeId"].split(":", 2)[1:])
            inputs, outputs = ([key._asdict() for key in side] for side in self.declared.get(job, ((), ())))
            return {"graph": [{"type": "JOB", "data": job._asdict() | {"inputs": inputs, "outputs": outputs}}]}
        return {"namespaces": []}

    def _names(self, kind):
        declared = (key for sides in self.declared.values() for side in sides for key in side)
        names = dict.fromkeys(self.declared if kind == "job" else declared, (NOW - timedelta(days=30)).isoformat())
        for _, _, (at, _, _, shape, _) in sorted(self.log, key=lambda entry: entry[0]):
            uses = (*shape.inputs, *shape.outputs)
            sources = (source for use in uses for listed in use.sources.values() for source in listed)
            keys = [shape.job] if kind == "job" else [one.dataset for one in (*uses, *sources)]
            names |= dict.fromkeys(keys, moment_of(at).isoformat())
        return names


def table(name, columns="", namespace="db", indirect="", facets=None, **sources):
    """``a="src.b"`` says that the column a comes from b of the table src."""

    def fields(given):
        pairs = (source.rpartition(".") for source in given.split())
        return [{"namespace": namespace, "name": dataset, "field": column} for dataset, _, column in pairs]

    found = dict(facets or {})
    if columns:
        found["schema"] = {"fields": [{"name": column, "type": "int"} for column in columns.split()]}
    if sources or indirect:
        lineage = {column: {"inputFields": fields(given)} for column, given in sources.items()}
        found["columnLineage"] = {"fields": lineage, "dataset": fields(indirect)}
    return {"namespace": namespace, "name": name, "facets": found}


def run(job, hours_ago, reads="", writes="", end="COMPLETE", *, namespace="ns", code=None, parent=None, **facets):
    """A START and, five seconds later, its end. `reads` and `writes` are names, or lists of tables."""
    job_facets = facets.pop("job_facets", {})
    facets |= {"lineageStack_code": {"version": code}} if code else {}
    facets |= {"parent": {"run": {"runId": parent[0]["run"]["runId"]}, "job": parent[0]["job"]}} if parent else {}
    inputs, outputs = ([*map(table, one.split())] if isinstance(one, str) else one for one in (reads, writes))
    ended = NOW - timedelta(hours=hours_ago)
    start = {
        "eventType": "START",
        "eventTime": (ended - timedelta(seconds=5)).isoformat(),
        "run": {"runId": str(uuid4()), "facets": facets},
        "job": {"namespace": namespace, "name": job, "facets": job_facets},
        "inputs": inputs,
    }
    return [start, start | {"eventType": end, "eventTime": ended.isoformat(), "outputs": outputs}] if end else [start]
