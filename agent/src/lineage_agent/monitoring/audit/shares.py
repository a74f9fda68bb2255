"""The audit's figures, each with its worst offenders."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from lineage_agent.base.events import Json
from lineage_agent.graph.columns import Columns
from lineage_agent.graph.model import Key
from lineage_agent.monitoring.audit.backend import Evidence
from lineage_agent.monitoring.audit.runs import Judged

OFFENDERS_KEPT = 20


class Fault(NamedTuple):
    name: str
    reason: str
    example: str


def of_runs(judged: list[Judged]) -> Json:
    faults = [Fault(one.run.job, one.reason, one.run.label) for one in judged if not one.is_right]
    return _share(len(judged) - len(faults), len(judged), faults)


def of_tasks(judged: list[Judged], evidence: Evidence) -> Json:
    """Only a try that succeeded names all of its datasets. One such try is enough for its task."""
    tries = _succeeded(judged)
    named, reasons = set[str](), dict[str, str]()
    for run_id, seen in evidence.runs.items():
        if owner := _owner(run_id, tries, evidence):
            if seen.has_datasets:
                named.add(owner.run.job)
            elif seen.unresolved:
                reasons[owner.run.job] = seen.unresolved
    faults = [
        Fault(run.job, reasons.get(run.job) or f"{run.operator} names no dataset", run.label)
        for run in (one.run for one in tries.values())
        if run.job not in named
    ]
    return _share(len(named), len({one.run.job for one in tries.values()}), faults)


def of_columns(judged: list[Judged], evidence: Evidence) -> Json:
    """A column counts once, and is known if each job's latest write of it is."""
    tries = _succeeded(judged)
    tables: dict[Key, Columns] = defaultdict(dict)
    for (_, table), (run_id, columns) in evidence.writes.items():
        if _owner(run_id, tries, evidence):
            tables[table] |= {name: reason or tables[table].get(name) for name, reason in columns.items()}
    faults = [Fault(table.name, reason, name) for table in tables for name, reason in tables[table].items() if reason]
    total = sum(map(len, tables.values()))
    return _share(total - len(faults), total, faults)


def _succeeded(judged: list[Judged]) -> dict[str, Judged]:
    return {one.run.id: one for one in judged if one.run.task and one.run.state == "success" and one.is_right}


def _owner(run_id: str | None, tries: dict[str, Judged], evidence: Evidence) -> Judged | None:
    """The try that is this run or its ancestor."""
    passed = set()
    while run_id and run_id not in passed:
        if run_id in tries:
            return tries[run_id]
        passed.add(run_id)
        seen = evidence.runs.get(run_id)
        run_id = seen.parent if seen else None
    return None


def _share(good: int, total: int, faults: Iterable[Fault]) -> Json:
    counts, examples = Counter[tuple[str, str]](), dict[tuple[str, str], str]()
    for name, reason, example in faults:
        counts[name, reason] += 1
        examples.setdefault((name, reason), example)
    worst = sorted(counts, key=lambda key: (-counts[key], key))[:OFFENDERS_KEPT]
    return {
        "good": good,
        "total": total,
        "share": good / total if total else None,
        "offenders": [{"name": k[0], "reason": k[1], "count": counts[k], "example": examples[k]} for k in worst],
    }
