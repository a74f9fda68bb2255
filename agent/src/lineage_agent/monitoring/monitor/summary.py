"""One host's kept results, as a row for each check. The five-minute ones are too many to send."""

from datetime import timedelta
from itertools import pairwise

from lineage_agent.base.events import Json
from lineage_agent.graph.report.period import Period
from lineage_agent.monitoring.monitor.record import Record

_PATIENCE = {"pulse": timedelta(hours=1), "health": timedelta(days=1), "table": timedelta(days=1)}


def rows(records: list[Record], period: Period) -> list[Json]:
    """The records come oldest first."""
    checks: dict[tuple[str, bool, str], list[Record]] = {}
    for record in records:
        if period.start <= record.checked_at <= period.end:
            checks.setdefault((record.host, record.round == "table", record.name), []).append(record)
    return [_row(results, period) for _, results in sorted(checks.items())]


def _row(results: list[Record], period: Period) -> Json:
    days = [{"ok": 0, "breach": 0, "unknown": 0} for _ in period.dates]
    for result in results:
        days[period.day(result.checked_at)][result.status.value] += 1
    last = results[-1]
    # A check that stopped running must not stay green. The schedule is not known here, so its own pace stands in.
    times = [result.checked_at for result in results]
    longest = max((later - earlier for earlier, later in pairwise(times)), default=timedelta(0))
    return {
        "name": last.name,
        "host": last.host,
        "table": last.round == "table",
        "kind": last.kind,
        "subject": last.subject,
        "status": last.status.value,
        "message": last.message,
        "at": last.checked_at.timestamp(),
        "silent": period.end - last.checked_at > max(2 * longest, _PATIENCE[last.round]),
        "days": days,
        **({"audit": last.values} if last.name == "audit" and last.values.get("offenders") else {}),
    }
