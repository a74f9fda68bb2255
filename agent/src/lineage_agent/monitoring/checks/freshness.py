"""How old a table's newest row is."""

from datetime import UTC, datetime, timedelta

from lineage_agent.monitoring.checks.definitions import Freshness
from lineage_agent.monitoring.checks.result import Finding, Status
from lineage_agent.monitoring.checks.table import Table
from lineage_agent.monitoring.checks.time_column import TimeColumn

_CLOCK_SKEW = timedelta(minutes=5)
_EARLIEST = datetime(1, 1, 4, tzinfo=UTC)


def measure(check: Freshness, table: Table, now: datetime) -> Finding:
    column = TimeColumn(table, check.column, check.timezone)
    limit = column.latest_literal(now + _CLOCK_SKEW)
    # One row from the future would keep a dead table fresh.
    if not check.ignore_future and table.rows(f"SELECT 1 FROM {table.sql} WHERE {column.sql} > {limit} LIMIT 1"):
        advice = "Correct them" if column.has_zone else f"They were read as {column.zone}: set the timezone"
        return Finding(Status.UNKNOWN, f"Some rows lie in the future. {advice}, or have the check ignore the future.")
    (seconds,) = table.row(
        f"SELECT {column.seconds(f'max({column.sql})')} FROM {table.sql} "
        f"WHERE {column.sql} <= {limit} AND {column.sql} >= {column.literal(_EARLIEST)}"
    )
    if seconds is None:
        reason = (
            "The table has no rows." if table.is_empty() else "The column holds only NULLs, or no time in the past."
        )
        return Finding(Status.UNKNOWN, reason)
    newest = column.moment(float(seconds), now + _CLOCK_SKEW)
    age = max((now - newest) / timedelta(minutes=1), 0.0)
    return Finding(
        Status.BREACH if age > check.sla_minutes else Status.OK,
        f"The newest row is {age:,.1f} minutes old, and the SLA is {check.sla_minutes:,.10g}.",
        {"newest": newest.isoformat(), "age_minutes": round(age, 3), "sla_minutes": check.sla_minutes},
    )
