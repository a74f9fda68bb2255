"""What is downstream or upstream of a name, as JSON."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from lineage_agent.base.events import Json
from lineage_agent.graph.model import Job, Key, moment_of
from lineage_agent.graph.questions.names import Node
from lineage_agent.graph.questions.view import View
from lineage_agent.graph.questions.walk import Hop, downstream, upstream, values, walk
from lineage_agent.graph.tags.declarations import Declarations
from lineage_agent.graph.tags.tagging import Tagging

Question = Literal["impact", "origin"]
# A long chain would otherwise make an answer of its length squared.
_PATH_HOPS = 50


@dataclass(frozen=True)
class Answer:
    view: View
    question: Question
    subject: Node
    hops: list[Hop]
    column_hops: list[Hop]  # for a dataset: where its columns' values flow
    writers: list[Job]  # for impact: they break too, if it goes
    declared: Declarations | None = None

    @cached_property
    def tagging(self) -> Tagging:
        nodes = (self.subject, *(hop.end for hop in (*self.hops, *self.column_hops) if hop.end))
        return Tagging(self.view, self.declared or Declarations(), only={node.dataset for node in nodes})

    def as_json(self) -> Json:
        datasets: dict[Key, Json] = {}
        columns: dict[Node, Json] = {}
        jobs: dict[Key, Json] = {}
        for hop in sorted([*self.hops, *self.column_hops], key=lambda hop: hop.uncertain):
            for job in self._with_tasks(hop.job):
                if job.key not in jobs:
                    jobs[job.key] = self.job(job) | _reached(hop)
            if hop.end and hop.end != self.subject:
                if hop.end.dataset not in datasets and hop.end.dataset != self.subject.dataset:
                    datasets[hop.end.dataset] = self._labelled(Node(hop.end.dataset)) | _reached(hop)
                if hop.end.column is not None and hop.end not in columns:
                    columns[hop.end] = self._labelled(hop.end) | _reached(hop)
        found = {"datasets": [*datasets.values()], "columns": [*columns.values()], "jobs": [*jobs.values()]}
        writers = {job.key: job for writer in self.writers for job in self._with_tasks(writer)}
        more = {"writers": [*map(self.job, writers.values())]} if self.question == "impact" else {}
        return {"question": self.question, "subject": self._labelled(self.subject), **found, **more}

    def job(self, job: Job) -> Json:
        last = job.latest and {"state": job.latest.state, "at": moment_of(job.latest.at).isoformat(timespec="seconds")}
        return job.key._asdict() | {"owners": [*self.view.owners(job)], "last_run": last}

    def _labelled(self, node: Node) -> Json:
        tags = [one.as_json() for one in self.tagging.of(node)]
        return named(node) | {"tags": tags, "owners": self.tagging.owners(node)}

    def _with_tasks(self, job: Job) -> list[Job]:
        """A query or a dbt model fails its task."""
        return [job, *(one for one in self.view.ancestors(job) if one.parent)]


def ask(view: View, question: Question, subject: Node, declared: Declarations | None = None) -> Answer:
    neighbours = downstream if question == "impact" else upstream
    columns = sorted(view.columns(subject.dataset)) if subject.column is None else []
    writers = [step.job for step, _ in view.writers(subject.dataset)] if question == "impact" else []
    flows = walk(view, (Node(subject.dataset, column) for column in columns), values(neighbours))
    return Answer(view, question, subject, walk(view, [subject], neighbours), flows, writers, declared)


def named(node: Node) -> Json:
    parts = {} if node.column is None else {"dataset": node.dataset.name, "column": node.column}
    return {"namespace": node.dataset.namespace, "name": node.name, **parts}


def _reached(hop: Hop) -> Json:
    path: list[str] = []
    at: Hop | None = hop
    while at and len(path) < 2 * _PATH_HOPS:
        path[:0], at = [at.start.name, at.job.key.name], at.previous
    return {"how": hop.how, "uncertain": hop.uncertain, "path": path + ([hop.end.name] if hop.end else [])}
