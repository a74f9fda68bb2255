"""Compares the graph with Marquez's lists of names, for what no run event tells.

That is a deletion, a job or dataset that was only declared, and the edges of a job whose last success has expired.
"""

from lineage_agent.graph import recording
from lineage_agent.graph.catalog import Catalog, CatalogError
from lineage_agent.graph.database import Database
from lineage_agent.graph.deriving import derive, save_dataset
from lineage_agent.graph.model import Dataset, Key, Use, Version

_JOBS_AT_ONCE = 50


def compare(db: Database, marquez: Catalog, complete: bool) -> list[str]:
    """Returns the gaps."""
    jobs, without_jobs = _listed(db, marquez, "job")
    _compare_jobs(db, marquez, jobs, without_jobs, complete)
    datasets, without_datasets = _listed(db, marquez, "dataset")
    _compare_datasets(db, datasets, without_datasets, complete)
    broken = sorted(without_jobs | without_datasets)
    return [f"Marquez cannot list the namespace {name}, so what was deleted there may show." for name in broken]


def _listed(db: Database, marquez: Catalog, kind: str) -> tuple[dict[Key, int], set[str]]:
    """With the namespaces that cannot be listed. A name that breaks the whole list breaks only its namespace's."""
    if (whole := _names(marquez, kind)) is not None:
        return whole, set()
    with db.reading():
        spaces = db.column(f"SELECT DISTINCT namespace FROM {kind}s")
    parts = {name: _names(marquez, kind, namespace=name) for name in spaces}
    listed = {key: at for part in parts.values() for key, at in (part or {}).items()}
    return listed, {name for name, part in parts.items() if part is None}


def _names(marquez: Catalog, kind: str, **within: str) -> dict[Key, int] | None:
    try:
        return marquez.names(kind, **within)
    except CatalogError as error:
        if error.status not in (400, 500):
            raise
        return None


def _compare_jobs(db: Database, marquez: Catalog, listed: dict[Key, int], broken: set[str], complete: bool) -> None:
    if complete:
        _ask_for_edges(db, marquez, listed, broken)
    with db.writing():
        rows = [row for row in db.ask("SELECT id, namespace, name, deleted FROM jobs") if row[1] not in broken]
        changes = ((int(not was), key) for key, *names, was in rows if bool(was) == (Key(*names) in listed))
        db.each("UPDATE jobs SET deleted = %s WHERE id = %s", changes)


def _compare_datasets(db: Database, listed: dict[Key, int], broken: set[str], complete: bool) -> None:
    listed = {key.in_marquez: at for key, at in listed.items()}
    query = "SELECT id, namespace, name, deleted, listed_at, written_at FROM datasets"
    with db.writing():
        rows = db.ask(query)
        if complete and (unknown := listed.keys() - {Key(*row[1:3]).in_marquez for row in rows}):
            for key in sorted(unknown):
                save_dataset(db, Dataset(key=key, first_seen=listed[key]))
            rows = db.ask(query)
        changes = []
        for key, namespace, name, *before, written_at in rows:
            at = listed.get(Key(namespace, name).in_marquez)
            if namespace not in broken and before != (after := [int(at is None), None if written_at else at]):
                changes.append((*after, key))
        db.each("UPDATE datasets SET deleted = %s, listed_at = %s WHERE id = %s", changes)


def _ask_for_edges(db: Database, marquez: Catalog, listed: dict[Key, int], broken: set[str]) -> None:
    """Of the jobs that have no successful run, once for each time that Marquez gives them."""
    with db.writing():
        known = {Key(*names): done for *names, done in db.ask("SELECT namespace, name, succeeded FROM jobs")}
        untold = {job.id: job for job in listed if not known.get(job)}
        unlisted = {job.id for job, done in known.items() if job.namespace in broken and not done}
        asked = recording.declarations(db)
        recording.withdraw(db, asked.keys() - untold.keys() - unlisted)
    due = sorted(job for key, job in untold.items() if asked.get(key) != listed[job])
    for first in range(0, len(due), _JOBS_AT_ONCE):
        declared = {job: _declared(marquez, job) for job in due[first : first + _JOBS_AT_ONCE]}
        with db.writing():
            for job, version in declared.items():
                if version:
                    recording.declare(db, version, listed[job])
                elif job.id not in asked:  # under another time than Marquez's, so that it stays due
                    recording.declare(db, Version(job=job, declared=True), listed[job] - 1)
    derive(db)


def _declared(marquez: Catalog, job: Key) -> Version | None:
    """None if Marquez fails, which may pass."""
    try:
        sides = marquez.edges(job)
    except CatalogError as error:
        if error.status == 500:
            return None
        if error.status not in (400, 404):  # some names cannot be asked for
            raise
        sides = [], []
    inputs, outputs = (tuple(Use(dataset=key) for key in side) for side in sides)
    return Version(job=job, declared=True, inputs=inputs, outputs=outputs)
