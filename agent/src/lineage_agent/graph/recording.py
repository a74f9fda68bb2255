"""Stores events, and the runs and versions that follow from them."""

from collections.abc import Collection

from lineage_agent.graph import runs
from lineage_agent.graph.database import Database, encode
from lineage_agent.graph.model import Event, Shape, Use, Version, digest

_NO_VERSION = 0
_DECLARED = "declared {}"
# How well a use describes its dataset's columns.
PARTIAL_SCHEMA, FULL_SCHEMA = 1, 2

_RunRow = tuple[str, int | None, int | None, int, int, int, int]


def replace_events(db: Database, start: int, end: int, events: list[Event]) -> bool:
    """Returns whether any event is gone."""
    shapes: dict[int, Shape] = {}
    docs, rows = {}, set()
    for event in events:
        doc = encode(event.shape)
        shape = digest(doc.encode())
        shapes[shape], docs[shape] = event.shape, doc
        rows.add((event.at, event.run, event.kind, shape, encode(event.details)))
    known = set(db.ask(f"{runs.EVENTS} WHERE at >= %s AND at < %s", start, end))
    gone, new = known - rows, rows - known
    same = "at = %s AND run = %s AND kind = %s AND shape = %s AND doc = %s"
    db.each(f"DELETE FROM events WHERE {same}", gone)
    db.each("INSERT INTO shapes VALUES (%s, %s)", ((key, docs[key]) for key in _absent(db, "shapes", docs)))
    db.each("INSERT INTO events VALUES (%s, %s, %s, %s, %s)", sorted(new))
    _fold_again(db, sorted({row[1] for row in gone | new}), shapes)
    return bool(gone)


def declare(db: Database, version: Version, at: int) -> None:
    """Gives a job edges that no run has named. They are stored as a run that is not the job's."""
    name, doc = _DECLARED.format(version.job.id), encode(version)
    key = digest(doc.encode())
    _store(db, [name], [(name, None, key, at, at, 0, at)], {key: (version, doc)})


def declarations(db: Database) -> dict[int, int]:
    """By job, the time that it was declared with."""
    return dict(db.ask("SELECT v.job, r.at FROM runs r JOIN versions v ON v.id = r.version WHERE r.job IS NULL"))


def withdraw(db: Database, jobs: Collection[int]) -> None:
    _store(db, [_DECLARED.format(job) for job in jobs], [], {})


def forget_shapes(db: Database) -> None:
    """Those that no event has any more."""
    db.ask("DELETE FROM shapes WHERE id IN (SELECT id FROM shapes EXCEPT SELECT shape FROM events)")


def _fold_again(db: Database, ids: list[str], shapes: dict[int, Shape]) -> None:
    rows: list[_RunRow] = []
    versions: dict[int, tuple[Version, str]] = {}
    for events in runs.events_of(db, db.ask(f"{runs.EVENTS} WHERE run = ANY(%s)", ids), shapes).values():
        run, key = runs.fold(events), None
        if version := run.version:
            doc = encode(version)
            key = digest(doc.encode())
            versions[key] = version, doc
        round = digest((run.round or run.parent_run or run.id).encode())
        rows.append((run.id, run.job.id, key, run.started or run.at, run.at, round, run.round_at or run.at))
    _store(db, ids, rows, versions)


def _store(db: Database, ids: list[str], rows: list[_RunRow], versions: dict[int, tuple[Version, str]]) -> None:
    """The `rows` take the place of the runs with these `ids`."""
    former = "SELECT coalesce(r.job, v.job), r.version FROM runs r LEFT JOIN versions v ON v.id = r.version"
    touched = set(db.ask(f"{former} WHERE r.id = ANY(%s)", ids))
    touched |= {(versions[key][0].job.id if key else job, key) for _, job, key, *_ in rows}
    db.ask("DELETE FROM runs WHERE id = ANY(%s)", ids)
    db.each("INSERT INTO runs VALUES (%s, %s, %s, %s, %s, %s, %s)", rows)
    new = [(key, *versions[key]) for key in _absent(db, "versions", versions)]
    db.each(
        "INSERT INTO versions VALUES (%s, %s, %s, %s, %s, %s, NULL, NULL)",
        ((key, one.job.id, one.code, int(one.succeeded), int(one.declared), doc) for key, one, doc in new),
    )
    db.each("INSERT INTO edges VALUES (%s, %s, %s, %s, %s)", (row for key, one, _ in new for row in _edges(key, one)))
    pending = ((job, key or _NO_VERSION) for job, key in touched)
    db.each("INSERT INTO pending VALUES (%s, %s) ON CONFLICT DO NOTHING", pending)


def _edges(key: int, version: Version) -> list[tuple[int, ...]]:
    sides = ((0, version.read), (1, version.outputs))
    return [(key, use.dataset.id, writes, version.job.id, _described(use)) for writes, uses in sides for use in uses]


def _described(use: Use) -> int:
    return (PARTIAL_SCHEMA if use.partial else FULL_SCHEMA) if use.columns else 0


def _absent(db: Database, table: str, ids: Collection[int]) -> list[int]:
    return sorted(set(ids) - set(db.column(f"SELECT id FROM {table} WHERE id = ANY(%s)", list(ids))))
