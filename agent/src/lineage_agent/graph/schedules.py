"""When Airflow runs a DAG, as its events tell."""

from datetime import timedelta, timezone
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError

from lineage_agent.base.events import Json, mapping, text
from lineage_agent.graph.model import Schedule, micros, moment_of

_PRESETS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@quarterly": "0 0 1 */3 *",
    "@yearly": "0 0 1 1 *",
}


def of_dag(dag: Json) -> Schedule | None:
    """None for a DAG that only assets, a person or a timetable of its own start."""
    timetable = mapping(dag, "timetable", "timetable", "__var") or mapping(dag, "timetable")
    zone, seconds = timetable.get("timezone"), timetable.get("delta")
    if cron := text(timetable, "expression"):
        return Schedule(_PRESETS.get(cron, cron), zone if isinstance(zone, str | int) else "UTC")
    return Schedule(seconds=seconds) if isinstance(seconds, int | float) and seconds > 0 else None


def ticks_around(schedule: Schedule, at: int) -> tuple[int, int] | None:
    """The last time up to `at` when a run was due, and the next."""
    if not schedule.cron:
        return at, at + int(schedule.seconds * 1e6)
    if len(schedule.cron.split()) != 5:  # a sixth field is the seconds to Airflow, and the first is to others
        return None
    try:
        zone = ZoneInfo(schedule.zone) if isinstance(schedule.zone, str) else timezone(timedelta(seconds=schedule.zone))
        moment = moment_of(at).astimezone(zone)
        before = next(CronSim(schedule.cron, moment + timedelta(seconds=1), reverse=True))
        return micros(before), micros(next(CronSim(schedule.cron, moment)))
    except (CronSimError, StopIteration, LookupError, ValueError, OSError):
        return None
