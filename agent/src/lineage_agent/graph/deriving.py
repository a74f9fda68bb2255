"""Derives the jobs and datasets as they are now, from the runs that have changed."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from lineage_agent.graph import rules, runs
from lineage_agent.graph.database import Database, decode, encode
from lineage_agent.graph.model import Column, Dataset, Edge, Job, Key, Outcome, Source, Use, Version
from lineage_agent.graph.recording import FULL_SCHEMA

_JOBS_AT_ONCE = 200
_TIMES = """
UPDATE versions SET first_seen = (SELECT min(at) FROM runs WHERE version = versions.id),
                    last_seen = (SELECT max(at) FROM runs WHERE version = versions.id) WHERE id = ANY(%s)"""
_SEEN = "FROM edges e JOIN versions v ON v.id = e.version"


def derive(db: Database) -> None:
    while True:
        with db.writing():
            jobs = db.column("SELECT DISTINCT job FROM pending ORDER BY job LIMIT %s", _JOBS_AT_ONCE)
            if not jobs:
                return
            _derive(db, jobs)


def _derive(db: Database, jobs: list[int]) -> None:
    versions = db.column("SELECT version FROM pending WHERE job = ANY(%s)", jobs)
    db.ask("DELETE FROM pending WHERE job = ANY(%s)", jobs)
    datasets = set(db.column("SELECT dataset FROM edges WHERE version = ANY(%s)", versions))
    # A child's edges may end with its parent's code.
    coded = "SELECT job FROM versions WHERE id = ANY(%s) AND code <> '' AND succeeded = 1"
    jobs = sorted({*jobs, *db.column(f"SELECT id FROM jobs WHERE parent IN ({coded})", versions)})
    db.ask(_TIMES, versions)
    unused = db.column("SELECT id FROM versions WHERE id = ANY(%s) AND last_seen IS NULL", versions)
    db.ask("DELETE FROM edges WHERE version = ANY(%s)", unused)
    db.ask("DELETE FROM versions WHERE id = ANY(%s)", unused)
    before = db.docs("jobs", Job, jobs)
    for key in jobs:
        job = _job(db, key)
        if job == before.get(key):
            continue
        datasets |= {edge.dataset.id for one in (job, before.get(key)) if one for edge in one.outputs}
        if job:
            row = {"doc": encode(job), "parent": job.parent and job.parent.id, "succeeded": int(job.succeeded)}
            _save(db, "jobs", job.key, row)
        else:
            db.ask("DELETE FROM jobs WHERE id = %s", key)
    for key in sorted(datasets):
        if dataset := _dataset(db, key):
            save_dataset(db, dataset)
        else:
            db.ask("DELETE FROM datasets WHERE id = %s", key)


def save_dataset(db: Database, dataset: Dataset) -> None:
    _save(db, "datasets", dataset.key, {"doc": encode(dataset), "written_at": dataset.written_at})


def _save(db: Database, table: str, key: Key, row: Mapping[str, object]) -> None:
    """A new event brings back what was deleted, as it does in Marquez."""
    changes = ", ".join(f"{column} = excluded.{column}" for column in (*row, "deleted"))
    insert = f"INSERT INTO {table} (id, namespace, name, {', '.join(row)}) VALUES (%s, %s, %s{', %s' * len(row)})"
    db.ask(f"{insert} ON CONFLICT (id) DO UPDATE SET {changes}", key.id, *key, *row.values())


def _job(db: Database, key: int) -> Job | None:
    latest = "SELECT id FROM runs WHERE job = %s ORDER BY at DESC, id DESC LIMIT 1"
    events = runs.events_of(db, db.ask(f"{runs.EVENTS} WHERE run = ({latest})", key))
    if run := next(map(runs.fold, events.values()), None):
        outcome = Outcome(run=run.id, state=run.state, at=run.at, error=None if run.state == "completed" else run.error)
        job = Job(key=run.job, updated_at=run.seen, parent=run.parent, description=run.description, latest=outcome)
    elif declared := db.ask("SELECT doc, last_seen FROM versions WHERE job = %s AND last_seen IS NOT NULL", key):
        job = Job(key=decode(declared[0][0], Version).job, updated_at=declared[0][1])
    else:
        return None
    found = rules.current(db, key, job.parent)
    job.succeeded = bool(found.succeeded)
    if named := [dataset.id for dataset in {*found.inputs, *found.outputs}]:
        firsts = f"SELECT e.dataset, e.writes, min(v.first_seen) {_SEEN} WHERE e.dataset = ANY(%s) AND e.job = %s"
        first = {(dataset, writes): at for dataset, writes, at in db.ask(f"{firsts} GROUP BY 1, 2", named, key)}
        job.inputs, job.outputs = (
            tuple(_edge(dataset, seen, first[dataset.id, writes]) for dataset, seen in side.items())
            for writes, side in enumerate((found.inputs, found.outputs))
        )
    return job


def _edge(dataset: Key, seen: list[rules.Seen], first: int) -> Edge:
    last, versions = max(one.at for one in seen), tuple(sorted(one.id for one in seen))
    return Edge(dataset=dataset, first_seen=first, last_seen=last, versions=versions)


class _Mention(NamedTuple):
    """The greatest knows the columns best: the latest write with a schema, and after it the latest read with one."""

    described: int
    writes: int
    last_seen: int
    version: int
    first_seen: int
    job: int
    declared: int


def _dataset(db: Database, key: int) -> Dataset | None:
    query = f"SELECT described, writes, last_seen, version, first_seen, e.job, declared {_SEEN}"
    mentions = [_Mention(*row) for row in db.ask(f"{query} WHERE dataset = %s AND last_seen IS NOT NULL", key)]
    if not mentions:
        return None
    best, writers = max(mentions), db.docs("jobs", Job, {one.job for one in mentions if one.writes})
    edges = (edge for job in writers.values() for edge in job.outputs if edge.dataset.id == key)
    current = {version for edge in edges for version in edge.versions}
    versions = db.docs("versions", Version, {best.version, *current})
    described = _use(versions[best.version].outputs if best.writes else versions[best.version].read, key)
    written = [_use(versions[one].outputs, key) for one in sorted(current & versions.keys())]
    sources = defaultdict[str, set[Source]](set)
    for use in written:
        for column, listed in use.sources.items():
            sources[column].update(listed)
    columns = {name: Column(name) for name in sorted(sources) if best.described < FULL_SCHEMA}
    columns |= {column.name: column for column in described.columns}
    real = {job for job in writers if not writers[job].is_view}
    writes = (one.last_seen for one in mentions if one.writes and one.job in real and not one.declared)
    return Dataset(
        key=described.dataset,
        first_seen=min(one.first_seen for one in mentions),
        written_at=max(writes, default=None),
        description=next((use.description for use in (described, *written) if use.description), ""),
        columns=tuple(columns.values()),
        sources={column: tuple(sorted(sources[column])) for column in sorted(sources)},
        symlinks=tuple(sorted({link for use in (described, *written) for link in use.symlinks})),
    )


def _use(uses: tuple[Use, ...], key: int) -> Use:
    return next(use for use in uses if use.dataset.id == key)
