"""Folds events into runs. Unlike Marquez's own state of a run, the result is the same in any order of arrival."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from lineage_agent.graph.database import Database, decode
from lineage_agent.graph.model import Assertion, Details, Event, Key, Schedule, Shape, Use, Version

EVENTS = "SELECT at, run, kind, shape, doc FROM events"
_ENDS = {"COMPLETE": "completed", "FAIL": "failed", "ABORT": "aborted"}
# Of the events of one instant, an end comes last.
_ORDER = {"START": -1, "COMPLETE": 1, "ABORT": 2, "FAIL": 3}


@dataclass(slots=True)
class Run:
    id: str
    job: Key
    first: int
    seen: int
    parent: Key | None = None
    parent_run: str | None = None
    dag_run: str | None = None
    description: str = ""
    owners: tuple[str, ...] = ()
    schedule: Schedule | None = None
    is_sql: bool = False
    unresolved: dict[str, str] = field(default_factory=dict)
    state: str = "open"
    started: int | None = None
    ended: int | None = None
    code: str = ""
    round: str | None = None
    round_at: int | None = None
    streams: bool = False
    error: str | None = None
    end: Shape | None = None  # of the event that decided its state
    inputs: dict[Key, Use] = field(default_factory=dict)
    outputs: dict[Key, Use] = field(default_factory=dict)
    rows: dict[Key, int] = field(default_factory=dict)
    assertions: dict[Key, tuple[Assertion, ...]] = field(default_factory=dict)

    @property
    def at(self) -> int:
        return self.seen if self.ended is None else self.ended

    @property
    def wrote(self) -> bool:
        """A stream writes all the time. A task that was skipped or marked by hand is complete, and wrote nothing."""
        return self.streams or (
            self.state == "completed" and bool(self.end and self.end.reconciled in (None, "success"))
        )

    @property
    def seconds(self) -> float | None:
        if self.state == "completed" and self.started and self.ended and self.started <= self.ended:
            return (self.ended - self.started) / 1e6
        return None

    @property
    def version(self) -> Version | None:
        if not (self.end or self.streams):
            return None
        outputs = self.outputs if self.wrote else {}
        did_its_work = bool(self.end and self.end.own_code and not self.end.reconciled)
        return Version(
            job=self.job,
            code=self.code,
            succeeded=self.wrote and (bool(outputs) or did_its_work),
            is_sql=self.is_sql,
            unresolved=self.unresolved,
            inputs=tuple(self.inputs[key] for key in sorted(self.inputs)),
            outputs=tuple(outputs[key] for key in sorted(outputs)),
        )


def events_of(db: Database, rows: list[Any], shapes: dict[int, Shape] | None = None) -> dict[str, list[Event]]:
    """By run, and in order. `rows` are those of EVENTS, and `shapes` some that need not be read."""
    known = shapes or {}
    known = known | db.docs("shapes", Shape, {row[3] for row in rows} - known.keys())
    found = defaultdict[str, list[Event]](list)
    for at, run, kind, shape, doc in sorted(rows, key=lambda row: (row[0], _ORDER.get(row[2], 0), row)):
        found[run].append(Event(at, run, kind, known[shape], decode(doc, Details)))
    return found


def fold(events: list[Event]) -> Run:
    first = events[0]
    run = Run(first.run, first.shape.job, first.at, events[-1].at)
    for at, _, kind, shape, details in events:
        if shape.parent and not run.parent:
            run.job, run.parent = shape.job, shape.parent
        run.parent_run = run.parent_run or details.parent_run
        run.description = shape.description or run.description
        run.dag_run, run.owners = details.dag_run or run.dag_run, shape.owners or run.owners
        run.schedule = shape.schedule or run.schedule
        run.is_sql |= shape.is_sql
        run.unresolved = shape.unresolved or run.unresolved
        run.code = shape.code or run.code
        run.round, run.round_at = details.round or run.round, details.round_at or run.round_at
        run.streams |= shape.streams
        run.error = details.error or run.error
        if kind == "START":
            run.started = run.started or at
        # Spark follows a FAIL with a COMPLETE for the same run. Only Airflow's database may overrule a FAIL.
        elif kind in _ENDS and (run.state != "failed" or kind == "FAIL" or shape.reconciled):
            run.state, run.ended, run.end = _ENDS[kind], at, shape
        for said, uses in ((shape.inputs, run.inputs), (shape.outputs, run.outputs)):
            for use in said:
                uses[use.dataset] = _merged(uses[use.dataset], use) if use.dataset in uses else use
        run.rows |= {shape.outputs[place].dataset: count for place, count in details.rows.items()}
        run.assertions.update(shape.assertions)
    return run


def _merged(old: Use, new: Use) -> Use:
    """A later event adds to what the run has said."""
    if old == new:
        return old
    schema = new if new.columns and (not new.partial or old.partial or not old.columns) else old
    return Use(
        dataset=new.dataset,
        columns=schema.columns,
        partial=schema.partial,
        sources=dict(sorted((old.sources | new.sources).items())),
        indirect=new.indirect or old.indirect,
        masked=tuple(sorted({*old.masked}.difference(new.sources).union(new.masked))),
        description=new.description or old.description,
        symlinks=new.symlinks or old.symlinks,
    )
