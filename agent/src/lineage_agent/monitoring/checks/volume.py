"""A row count against the trailing average."""

from datetime import datetime, timedelta
from itertools import pairwise
from statistics import fmean, median_low

from lineage_agent.base.events import Json
from lineage_agent.errors import AgentError
from lineage_agent.monitoring.checks.baseline import Baseline
from lineage_agent.monitoring.checks.definitions import Volume
from lineage_agent.monitoring.checks.result import Finding, Status
from lineage_agent.monitoring.checks.table import Table
from lineage_agent.monitoring.checks.time_column import TimeColumn


def measure_windows(check: Volume, column_name: str, table: Table, now: datetime) -> Finding:
    column = TimeColumn(table, column_name, check.timezone)
    if column.is_date:
        if check.window_minutes % 1440:
            raise AgentError("The column holds dates, so the window must be whole days: a multiple of 1440 minutes.")
        # Today is not complete yet.
        now = now.astimezone(column.zone).replace(hour=0, minute=0, second=0, microsecond=0)
    edges = [column.literal(now - n * timedelta(minutes=check.window_minutes)) for n in range(check.periods + 2)]
    counts = ", ".join(
        f"count(*) FILTER (WHERE {column.sql} >= {start} AND {column.sql} < {end}) AS window_{n}"
        for n, (end, start) in enumerate(pairwise(edges))
    )
    rows, *earlier = table.row(
        f"SELECT {counts} FROM {table.sql} WHERE {column.sql} >= {edges[-1]} AND {column.sql} < {edges[0]}"
    )
    # An empty window is an outage, or lies before the table's first row. Neither is a norm.
    history = [count for count in earlier if count]
    return _compare(check, f"The last {check.window_minutes:,} minutes have", rows, history, check.min_periods)


def measure_total(check: Volume, table: Table, baseline: Baseline, accept: bool) -> Finding:
    with baseline.locked():
        (rows,) = table.row(f"SELECT count(*) FROM {table.sql}")
        stored: Json = {"counts": [rows], "accepted": True} if accept and rows else baseline.read() or {"counts": []}
        counts, accepted = stored.get("counts"), stored.get("accepted") is True
        if not isinstance(counts, list) or not all(isinstance(count, int) and count > 0 for count in counts):
            raise baseline.damaged()
        history = counts[-check.periods :]
        finding = _compare(check, "The table has", rows, history, 1 if accepted else check.min_periods)
        # A breach that joined the history would become the norm, and end its own alert.
        if rows and finding.status is not Status.BREACH:
            baseline.save(counts=history if accept else [*history, rows][-check.periods :], accepted=accepted)
    return finding


def _compare(check: Volume, subject: str, rows: int, history: list[int], needed: int) -> Finding:
    values: dict[str, object] = {"rows": rows, "periods": len(history), "tolerance_percent": check.tolerance_percent}
    if len(history) < needed:
        message = f"{subject} {rows:,} rows. An average needs {needed} earlier counts, and has {len(history)}."
        return Finding(Status.UNKNOWN, message, values, learning=rows > 0)
    middle = median_low(history)
    average = fmean(count for count in history if abs(count - middle) * 100 <= middle * check.tolerance_percent)
    change = (rows - average) * 100 / average
    return Finding(
        Status.BREACH if not rows or abs(change) > check.tolerance_percent else Status.OK,
        f"{subject} {rows:,} rows, {change:+.1f}% against the average of {average:,.1f}. "
        f"The tolerance is {check.tolerance_percent:g}%.",
        values | {"average": round(average, 3), "change_percent": round(change, 3)},
    )
