"""A table's columns against the accepted ones."""

import hashlib
import json

from lineage_agent.monitoring.checks.baseline import Baseline
from lineage_agent.monitoring.checks.result import Finding, Status
from lineage_agent.monitoring.checks.table import Table
from lineage_agent.tracing.pg_catalog import quote


def measure(table: Table, baseline: Baseline, accept: bool) -> Finding:
    new = {column.name: column.type for column in table.columns}
    with baseline.locked():
        stored = None if accept else baseline.read()
        if stored is None:
            baseline.save(hash=_hash(new), columns=list(new.items()))
    try:
        old = new if stored is None else dict(stored["columns"])
    except (KeyError, TypeError, ValueError):
        raise baseline.damaged() from None
    added, removed = [name for name in new if name not in old], [name for name in old if name not in new]
    retyped = [name for name in new if name in old and old[name] != new[name]]
    reordered = [name for name in new if name in old] != [name for name in old if name in new]
    values = {"hash": _hash(new), "baseline_hash": _hash(old)}
    details = values | {"added": added, "removed": removed, "retyped": retyped, "reordered": reordered}
    if values["hash"] != values["baseline_hash"]:
        changes = [
            *(f"added {quote(name)} {new[name]}" for name in added),
            *(f"removed {quote(name)}" for name in removed),
            *(f"{quote(name)} went from {old[name]} to {new[name]}" for name in retyped),
            *(["the order changed"] if reordered else []),
        ]
        return Finding(
            Status.BREACH, f"The columns differ: {'; '.join(changes)}. If so intended, accept them.", details
        )
    if stored is None and not accept:
        return Finding(Status.UNKNOWN, "There was no baseline. These columns are it now.", details, learning=True)
    if table.is_empty():
        return Finding(Status.UNKNOWN, "The columns match the baseline, but the table has no rows.", details)
    return Finding(Status.OK, f"The columns {'are now' if accept else 'match'} the baseline.", details)


def _hash(columns: dict[str, str]) -> str:
    return hashlib.sha256(json.dumps(list(columns.items())).encode()).hexdigest()
