"""Which of a job's versions make its edges. These are the rules of docs/lineage/graph.md, at any moment of the past."""

from dataclasses import dataclass
from typing import NamedTuple

from lineage_agent.graph.database import Database, decode
from lineage_agent.graph.model import DAY, END_OF_TIME, Key, Version

# Where nothing tells of a change of code, a dataset that is no longer used has to go sooner.
_KEPT, _KEPT_WITHOUT_CODE = 35 * DAY, 8 * DAY
_MOST_ROUNDS = 40
_RECENT = """
SELECT v.id, v.doc, r.at, r.started, r.round, r.round_at FROM versions v
JOIN runs r ON r.id = (SELECT id FROM runs WHERE version = v.id AND at <= %s ORDER BY at DESC, id DESC LIMIT 1)
WHERE v.job = %s AND v.last_seen >= coalesce(
    (SELECT max(last_seen) FROM versions WHERE job = %s AND succeeded = 1 AND last_seen <= %s), 0) - %s"""


class Seen(NamedTuple):
    """A version, with the times of its latest run."""

    id: int
    version: Version
    at: int
    started: int
    round: int
    round_at: int


@dataclass
class Current:
    """By dataset, the versions that read it and those whose write counts. The newest come first."""

    succeeded: Seen | None
    inputs: dict[Key, list[Seen]]
    outputs: dict[Key, list[Seen]]


def current(db: Database, job: int, parent: Key | None, until: int = END_OF_TIME) -> Current:
    recent = recent_versions(db, job, until)
    success = _success(recent)
    if success:
        recent = [one for one in recent if not one.version.declared]
    # A query that the task's new code no longer makes has no run that could end its edges.
    if success and parent and (code := success.version.code):
        later = _success(recent_versions(db, parent.id, until))
        shared = "SELECT 1 FROM versions WHERE job = %s AND succeeded = 1 AND code = %s LIMIT 1"
        if later and later.version.code != code and later.started > success.started:
            success = later if db.value(shared, parent.id, code) else success
    if success:
        recent = [one for one in recent if one.version.code == success.version.code or one.started > success.started]
    inputs = _in_use([(use.dataset, one) for one in recent for use in one.version.read], success)
    outputs = _in_use([(use.dataset, one) for one in recent for use in one.version.outputs], success)
    return Current(success, inputs, {key: _latest_round(writes) for key, writes in outputs.items()})


def recent_versions(db: Database, job: int, until: int) -> list[Seen]:
    rows = db.ask(_RECENT, until, job, job, until, _KEPT + DAY)
    found = (Seen(key, decode(doc, Version), *times) for key, doc, *times in rows)
    return sorted(found, key=lambda one: (one.started, one.at, one.id), reverse=True)


def _success(recent: list[Seen]) -> Seen | None:
    return next((one for one in recent if one.version.succeeded), None)


def _in_use(uses: list[tuple[Key, Seen]], success: Seen | None) -> dict[Key, list[Seen]]:
    """Time counts from the job's own runs, so a job that is paused or keeps failing keeps its edges."""
    latest = max([*(one.started for _, one in uses[:1]), success.started if success else 0])
    found: dict[Key, list[Seen]] = {}
    rounds: set[int] = set()
    for key, one in uses:
        if one.started < latest - (_KEPT if one.version.code else _KEPT_WITHOUT_CODE):
            continue
        if key not in found:
            if len(rounds) == _MOST_ROUNDS and one.round not in rounds:
                continue
            rounds.add(one.round)
        found.setdefault(key, []).append(one)
    return dict(sorted(found.items()))


def _latest_round(writes: list[Seen]) -> list[Seen]:
    latest = max(writes, key=lambda one: (one.round_at, one.at, one.id))
    return [one for one in writes if (one.round, one.version.code) == (latest.round, latest.version.code)]
