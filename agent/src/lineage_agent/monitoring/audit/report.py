"""An audit's result, as JSON and as text."""

import math
from collections import Counter
from datetime import UTC, datetime

from lineage_agent.base.events import Json
from lineage_agent.base.terminal import printable
from lineage_agent.monitoring.audit import shares
from lineage_agent.monitoring.audit.backend import Evidence
from lineage_agent.monitoring.audit.runs import Judged

SHARES = {
    "tries": "Tries that are there and ended",
    "dag_runs": "DAG runs that are there and ended",
    "tasks": "Tasks with datasets",
    "columns": "Written columns with known sources",
}
_OFFENDERS_SHOWN = 5


def build(namespace: str, since: float, judged: list[Judged], pending: int, evidence: Evidence) -> Json:
    lost = [one for one in judged if one.is_lost]
    return {
        "namespace": namespace,
        "since": datetime.fromtimestamp(since, UTC).isoformat(timespec="seconds"),
        "tries": shares.of_runs([one for one in judged if one.run.task]),
        "dag_runs": shares.of_runs([one for one in judged if not one.run.task]),
        "tasks": shares.of_tasks(judged, evidence),
        "columns": shares.of_columns(judged, evidence),
        "pending": pending,
        **counts(lost),
        "problem": problem(lost),
    }


def counts(lost: list[Judged]) -> dict[str, int]:
    found = Counter(one.reason for one in lost)
    return {"missing": found["missing"], "stuck": found["stuck"]}


def problem(lost: list[Judged]) -> str | None:
    """`lost` has the newest first."""
    if not lost:
        return None
    newest = {one.run.job: one for one in reversed(lost)}
    jobs = list(dict.fromkeys(one.run.job for one in lost))
    named = "; ".join(f"{job} ({newest[job].reason}: {newest[job].run.label})" for job in jobs[:_OFFENDERS_SHOWN])
    more = f"; and {len(jobs) - _OFFENDERS_SHOWN:,} more jobs" if jobs[_OFFENDERS_SHOWN:] else ""
    return (
        "Of the runs that have ended in Airflow, Marquez has {missing:,} missing and {stuck:,} stuck: ".format_map(
            counts(lost)
        )
        + f"{named}{more}. Run 'lineage-agent status' where they ran. "
        "If their events are lost for good, run 'lineage-agent audit --accept'."
    )


def headline(report: Json, key: str) -> str:
    good, total = report[key]["good"], report[key]["total"]
    # Rounded down, so that only all of them are 100%.
    figure = f"{good:,} of {total:,} ({math.floor(good * 1000 / total) / 10:g}%)" if total else "none to count"
    return f"{SHARES[key]}: {figure}."


def lines(report: Json) -> list[str]:
    found = [f"Audit of the namespace {report['namespace']}, since {report['since']}:"]
    for key in SHARES:
        found.append(f"  {headline(report, key)}")
        found += [
            f"    {one['name']}: {one['reason']} ({one['count']:,}, such as {one['example']})"
            for one in report[key]["offenders"][:_OFFENDERS_SHOWN]
        ]
    if report["pending"]:
        found.append(f"  Not counted, since their events may be on the way: {report['pending']:,}.")
    return list(map(printable, found))
