"""The graph at one moment. It reads only what is asked for, so an answer's cost follows the answer's size."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any

from lineage_agent.graph.database import Database, decode
from lineage_agent.graph.jobs import job_at
from lineage_agent.graph.model import END_OF_TIME, Dataset, Job, Key, Version


@dataclass(frozen=True)
class Step:
    """A job, with the versions that read each dataset, and those whose write to each is the latest."""

    job: Job
    reads: dict[Key, list[Version]]
    writes: dict[Key, list[Version]]
    notes: dict[Any, Any] = field(default_factory=dict, init=False, compare=False)  # what walks have derived from it

    @classmethod
    def of(cls, job: Job, versions: list[Version]) -> "Step":
        """For lineage that has not run."""
        step = cls(job, {}, {})
        for version in versions:
            for uses, side in ((version.read, step.reads), (version.outputs, step.writes)):
                for use in uses:
                    side.setdefault(use.dataset, []).append(version)
        return step


class View:
    """For use within `db.reading()`. The `changes` take the place of their jobs, and None removes one."""

    def __init__(self, db: Database, until: int = END_OF_TIME, changes: dict[Key, Step | None] | None = None) -> None:
        self.db, self.until = db, until
        self._changes = {key.id: step for key, step in (changes or {}).items()}
        self._changed_edges: dict[tuple[Key, bool], list[int]] = {}
        for key, step in self._changes.items():
            for writes, side in ((False, step.reads), (True, step.writes)) if step else ():
                for dataset in side:
                    self._changed_edges.setdefault((dataset, writes), []).append(key)
        self._step, self._users, self._edges = cache(self._read_step), cache(self._read_users), cache(self._read_edges)
        self.dataset, self.names_of = cache(self._read_dataset), cache(self._read_names)

    def step(self, job: Key) -> Step | None:
        return self._step(job.id)

    def readers(self, dataset: Key) -> list[tuple[Step, Key]]:
        """Each with the name under which it knows the dataset."""
        return self._users(dataset, False)

    def writers(self, dataset: Key) -> list[tuple[Step, Key]]:
        return self._users(dataset, True)

    def feeding(self, datasets: Iterable[Key]) -> set[Key]:
        """These, and all from which a path may lead to them, under each of their names."""
        found, waiting = set[Key](), list(datasets)
        while waiting:
            for name in set(self.names_of(waiting.pop())) - found:
                found.add(name)
                waiting += (read for step in self._ever(name, True) for read in step.reads if read not in found)
        return found

    def changed_datasets(self) -> list[Key]:
        """Those that the changes read or write. The graph may not have them yet."""
        return sorted({dataset for dataset, _ in self._changed_edges})

    def ancestors(self, job: Job) -> Iterator[Job]:
        """Such as a query's task, and then its DAG."""
        passed = {job.key}
        while job.parent and job.parent not in passed and (step := self.step(job.parent)):
            passed.add(job.parent)
            yield (job := step.job)

    def children(self, job: Job) -> list[Job]:
        ids = self.db.column("SELECT id FROM jobs WHERE parent = %s ORDER BY name", job.key.id)
        return [step.job for step in map(self._step, ids) if step]

    def owners(self, job: Job) -> tuple[str, ...]:
        return job.owners or next((one.owners for one in self.ancestors(job) if one.owners), ())

    def columns(self, dataset: Key) -> set[str]:
        """Those of its schema, and those that any job names."""
        known = self.dataset(dataset) if self.until == END_OF_TIME else None
        found = {column.name for column in known.columns} if known else set()
        for step, name in (*self.writers(dataset), *self.readers(dataset)):
            for version in (*step.writes.get(name, ()), *step.reads.get(name, ())):
                for use in (*version.inputs, *version.outputs):
                    if use.dataset == name:
                        found |= {*use.sources, *(column.name for column in use.columns if not known)}
                    sources = (one for listed in (*use.sources.values(), use.indirect) for one in listed)
                    found |= {source.column for source in sources if source.dataset == name}
        return found

    def _read_step(self, key: int) -> Step | None:
        if key in self._changes:
            return self._changes[key]
        if not (job := self._read_job(key)):
            return None
        sides = job.inputs, job.outputs
        versions = self.db.docs("versions", Version, {one for side in sides for edge in side for one in edge.versions})
        reads, writes = ({edge.dataset: [versions[one] for one in edge.versions] for edge in side} for side in sides)
        return Step(job, reads, writes)

    def _read_job(self, key: int) -> Job | None:
        """The graph has each job as it is now. An earlier one is derived."""
        doc, deleted = next(iter(self.db.ask("SELECT doc, deleted FROM jobs WHERE id = %s", key)), (None, False))
        if deleted or not doc:
            return None
        return decode(doc, Job) if self.until == END_OF_TIME else job_at(self.db, key, self.until)

    def _read_users(self, dataset: Key, writes: bool) -> list[tuple[Step, Key]]:
        users = ((step, name) for name in self.names_of(dataset) for step in self._ever(name, writes))
        found = ((step, name) for step, name in users if name in (step.writes if writes else step.reads))
        return sorted(found, key=lambda user: (user[0].job.key, user[1]))

    def _ever(self, name: Key, writes: bool) -> Iterator[Step]:
        jobs = (job for job, side in self._edges(name) if side == writes)
        return filter(None, map(self._step, {*jobs, *self._changed_edges.get((name, writes), ())}))

    def _read_edges(self, name: Key) -> list[tuple[int, int]]:
        return self.db.ask("SELECT DISTINCT job, writes FROM edges WHERE dataset = %s", name.id)

    def _read_dataset(self, key: Key) -> Dataset | None:
        return self.db.docs("datasets", Dataset, [key.id]).get(key.id)

    @cached_property
    def _has_symlinks(self) -> bool:
        return bool(self.db.value("SELECT 1 FROM symlinks LIMIT 1"))

    def _read_names(self, key: Key) -> list[Key]:
        """Its own and its symlinks', such as a Spark table's path and its name in the metastore."""
        if not self._has_symlinks:  # which spares most graphs two queries for each dataset
            return [key]
        own = self.dataset(key)
        names = {key, *(own.symlinks if own else ())}
        linking = self.db.column("SELECT dataset FROM symlinks WHERE link = ANY(%s)", [name.id for name in names])
        others = self.db.docs("datasets", Dataset, linking).values() if linking else ()
        return sorted(names.union(*((other.key, *other.symlinks) for other in others)))
