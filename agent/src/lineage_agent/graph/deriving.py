"""Derives the jobs and datasets as they are now, from the runs that have changed."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from lineage_agent.graph.database import Database, encode
from lineage_agent.graph.jobs import SEEN, job_at
from lineage_agent.graph.model import Column, Dataset, Job, Key, Source, Use, Version, column_id, name_id
from lineage_agent.graph.recording import FULL_SCHEMA

_JOBS_AT_ONCE = 200
_TIMES = """
UPDATE versions SET first_seen = (SELECT min(at) FROM runs WHERE version = versions.id),
                    last_seen = (SELECT max(at) FROM runs WHERE version = versions.id) WHERE id = ANY(%s)"""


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
        job = job_at(db, key)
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
            _index(db, key, None)


def save_dataset(db: Database, dataset: Dataset) -> None:
    _save(db, "datasets", dataset.key, {"doc": encode(dataset), "written_at": dataset.written_at})
    _index(db, dataset.key.id, dataset)


def _index(db: Database, key: int, dataset: Dataset | None) -> None:
    links = dataset.symlinks if dataset else ()
    names = {name_id(one.name) for one in (dataset.key, *links)} if dataset else set()
    names |= {column_id(one.name) for one in dataset.columns} if dataset else set()
    tables = (("names", "name", names), ("symlinks", "link", {one.id for one in links}))
    for table, column, wanted in tables:
        there = set(db.column(f"SELECT {column} FROM {table} WHERE dataset = %s", key))
        db.each(f"DELETE FROM {table} WHERE dataset = %s AND {column} = %s", ((key, one) for one in there - wanted))
        db.each(f"INSERT INTO {table} VALUES (%s, %s)", ((key, one) for one in wanted - there))


def _save(db: Database, table: str, key: Key, row: Mapping[str, object]) -> None:
    """A new event brings back what was deleted, as it does in Marquez."""
    changes = ", ".join(f"{column} = excluded.{column}" for column in (*row, "deleted"))
    insert = f"INSERT INTO {table} (id, namespace, name, {', '.join(row)}) VALUES (%s, %s, %s{', %s' * len(row)})"
    db.ask(f"{insert} ON CONFLICT (id) DO UPDATE SET {changes}", key.id, *key, *row.values())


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
    query = f"SELECT described, writes, last_seen, version, first_seen, e.job, declared {SEEN}"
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
