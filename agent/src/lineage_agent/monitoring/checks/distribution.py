"""A column's share of NULLs, and that of its commonest value. The value stays in the database: it may be personal."""

from lineage_agent.monitoring.checks.definitions import Distribution
from lineage_agent.monitoring.checks.result import Finding, Status
from lineage_agent.monitoring.checks.table import Table

# PostgreSQL has no equality for these.
_COMPARED_AS_TEXT = ("json", "xml", "point", "line", "lseg", "box", "path", "polygon", "circle")


def measure(check: Distribution, table: Table) -> Finding:
    column = table.column(check.column)
    value = f"CAST({column.sql} AS TEXT)" if column.base_type.rstrip("[]") in _COMPARED_AS_TEXT else column.sql
    found = table.row(
        "SELECT sum(total) AS total, sum(filled) AS filled, max(filled) AS top, count(nullif(filled, 0)) AS kinds "
        f"FROM (SELECT count(*) AS total, count({value}) AS filled FROM {table.sql} GROUP BY {value}) g"
    )
    rows, filled, top, distinct = (int(number or 0) for number in found)
    if not rows:
        return Finding(Status.UNKNOWN, "The table has no rows.")
    nulls = (rows - filled) * 100 / rows
    top_share = top * 100 / filled if filled else None
    values = {"rows": rows, "nulls": rows - filled, "distinct": distinct, "null_percent": nulls}
    details = values | {"top_percent": top_share}
    breach = nulls > check.max_null_percent or (top_share or 0) > check.max_top_percent
    if top_share is None:
        return Finding(Status.BREACH if breach else Status.UNKNOWN, "The column holds only NULLs.", details)
    top_limit = f" (limit {check.max_top_percent:g}%)" if check.max_top_percent < 100 else ""
    return Finding(
        Status.BREACH if breach else Status.OK,
        f"Of {rows:,} rows, {nulls:.4g}% are NULL (limit {check.max_null_percent:g}%). "
        f"The commonest value has {top_share:.4g}% of the rest{top_limit}.",
        details,
    )
