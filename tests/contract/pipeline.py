"""Runs as producers report them, sent the way a relay sends them, and the graph as a person reads it."""

import json
from datetime import UTC, datetime, timedelta

from lineage_agent.base.events import parse
from lineage_agent.delivery.relay.rewrite import REPAIRS, Rewriter

from .events import child_of, event, facet, table
from .stack import path

FIRST_DAY = datetime(2025, 1, 1, tzinfo=UTC)


def at(day, seconds=0):
    return (FIRST_DAY + timedelta(days=day, seconds=seconds)).isoformat()


def instance(dag_run, index=None, day=0):
    """The run facet that makes a run a try of an Airflow task."""
    return {"airflow": facet(dagRun={"run_id": dag_run, "start_date": at(day)}, taskInstance={"map_index": index})}


class Pipeline:
    def __init__(self, marquez, namespace):
        self.marquez, self.namespace = marquez, namespace

    def table(self, name, columns="a b", kind="int", **sources):
        """``a="src.b"`` says that the column a comes from b of the table src."""
        lineage = {column: {"inputFields": [self.field(source)]} for column, source in sources.items()}
        facets = {"columnLineage": facet(fields=lineage)} if lineage else {}
        return table(self.namespace, name, dict.fromkeys(columns.split(), kind), **facets)

    def field(self, source):
        name, field = source.split(".")
        return {"namespace": self.namespace, "name": name, "field": field}

    def run(
        self, day, reads="", writes=(), end="COMPLETE", *, job="job", code=None, parent=None, early=False, **facets
    ):
        """A START and an end. With ``early``, only the START names the datasets."""
        facets |= {"lineageStack_code": facet(version=code)} if code else {}
        facets |= child_of(parent[0]) if parent else {}
        inputs, outputs = (
            [self.table(name) for name in given.split()] if isinstance(given, str) else list(given)
            for given in (reads, writes)
        )
        named = {"inputs": inputs, "outputs": outputs}
        start = event(self.namespace, "START", job=job, run_facets=facets, eventTime=at(day), inputs=inputs)
        last = {**start, "eventType": end, "eventTime": at(day, 5), "inputs": []}
        return [start | named, last] if early else [start, last | named]

    def copy(self, day, source, target, column="a", **options):
        return self.run(day, source, [self.table(target, a=f"{source}.{column}")], **options)

    def skip(self, day, reads="", **options):
        start, last = self.run(day, reads, **options)
        return [start, {**last, "run": {"runId": last["run"]["runId"]}}]

    def declare(self, reads, writes):
        spec = "https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/JobEvent"
        last = self.run(0, reads, writes)[1]
        return [{key: value for key, value in last.items() if key not in ("run", "eventType")} | {"schemaURL": spec}]

    def send(self, *runs):
        for sent in (sent for events in runs for sent in events):
            relayed = parse(json.dumps(sent).encode())
            Rewriter(repairs=REPAIRS["marquez"]).apply(relayed)
            self.marquez.store(relayed.body)

    def edges(self, job="job"):
        """As "inputs > outputs"."""
        node = f"job:{self.namespace}:{job}"
        (found,) = (found for found in self.marquez.read("/lineage", nodeId=node)["graph"] if found["id"] == node)
        inputs = sorted(edge["origin"].rpartition(":")[2] for edge in found["inEdges"])
        outputs = sorted(edge["destination"].rpartition(":")[2] for edge in found["outEdges"])
        return " ".join([*inputs, ">", *outputs])

    def columns(self, start, **query):
        """The column edges that are reached from a table or a "table.column", each as "source > target"."""
        node = f"{'datasetField' if '.' in start else 'dataset'}:{self.namespace}:{start.replace('.', ':')}"
        graph = self.marquez.read("/column-lineage", nodeId=node, **query)["graph"]
        ends = [(edge["destination"], edge["origin"]) for found in graph for edge in found["inEdges"]]
        return {" > ".join(".".join(end.split(":")[-2:]) for end in pair) for pair in ends}

    def dataset(self, name, *more):
        return self.marquez.read(path("namespaces", self.namespace, "datasets", name, *more))

    def job(self, name="job", *more):
        return self.marquez.read(path("namespaces", self.namespace, "jobs", name, *more))

    def schema(self, name):
        return sorted((field["name"], field["type"]) for field in self.dataset(name)["fields"])

    def freshness(self, name):
        found, versions = self.dataset(name), self.dataset(name, "versions")["versions"]
        return found["updatedAt"], found["lastModifiedAt"], found["currentVersion"], [v["version"] for v in versions]

    def touched(self, run):
        found = self.marquez.run(run[0])
        inputs, outputs = (
            sorted({version["datasetVersionId"]["name"] for version in found[f"{side}DatasetVersions"]})
            for side in ("input", "output")
        )
        return " ".join([*inputs, ">", *outputs])
