"""A spool's figures, and what about them needs attention."""

import time
from collections.abc import Iterator
from pathlib import Path

from lineage_agent.base.events import Json, mapping, text
from lineage_agent.delivery.spool.dead_letters import DeadLetters
from lineage_agent.delivery.spool.delivered import DAY, LEAST_DAYS
from lineage_agent.delivery.spool.layout import RELAY_REPORT, SET_ASIDE, Spool
from lineage_agent.delivery.spool.survey import survey, timestamp
from lineage_agent.errors import AgentError

LATE_SECONDS = 300
_GAIN_COUNTS_SECONDS = 120
_NEARLY_FULL = 0.8
_RECENT_DROP_SECONDS = 24 * 3600
_REASONS_SHOWN = 10


def inspect(path: Path) -> Json:
    status: Json = {"name": path.absolute().name, "spool": str(path)}
    try:
        with Spool(path) as spool:
            report, aside = spool.read_json(RELAY_REPORT), DeadLetters(spool, SET_ASIDE)
            status |= {
                "name": text(report, "name") or status["name"],
                "url": text(report, "url"),
                "relay_running": spool.has_relay(),
                **survey(spool),
                "last_error": mapping(report, "last_error") or None,
                "set_aside_events": [aside.note(name) | {"file": name} for name in aside.events()[-_REASONS_SHOWN:]],
            }
            status["catching_up"] = status["relay_running"] and is_catching_up(report, status["backlog"])
    except (OSError, AgentError) as error:
        return status | {"problems": [f"Cannot read {path}: {explain(error)}"]}
    return status | {"problems": list(_problems(status))}


def is_catching_up(report: Json, backlog: int) -> bool:
    """The relay renews its word while it gains on the backlog, so that of a relay that hangs runs out."""
    return bool(backlog) and (text(report, "gained_at") or "") > timestamp(time.time() - _GAIN_COUNTS_SECONDS)


def is_late(status: Json) -> bool:
    return status["oldest_age_seconds"] > LATE_SECONDS and not status["catching_up"]


def is_failing(status: Json) -> bool:
    """A backend that is kept busy refuses a post now and then."""
    return bool(status["last_error"] and status["backlog"] and not status["catching_up"])


def _problems(status: Json) -> Iterator[str]:
    if not status["relay_running"]:
        yield "The relay is not running. Events wait until its service is started."
    elif is_failing(status):
        error = status["last_error"]
        yield f"Delivery fails ({error.get('kind')}): {error.get('message')}"
    if is_late(status):
        minutes = status["oldest_age_seconds"] / 60
        yield f"The oldest event has waited for {minutes:.0f} minutes, and the relay is not catching up."
    if status["backlog_bytes"] > status["max_bytes"] * _NEARLY_FULL:
        yield f"The backlog takes {status['backlog_bytes']} of {status['max_bytes']} bytes. Beyond that, events drop."
    if status["set_aside"]:
        yield f"Set aside: {status['set_aside']}. Remove the cause, then run 'lineage-agent replay'."
    if (status["last_dropped_at"] or "") > timestamp(time.time() - _RECENT_DROP_SECONDS):
        yield f"Events were dropped, last at {status['last_dropped_at']}. Check the spool's limit and its disk."
    if (status["unkept_until"] or "") > timestamp(time.time() - LEAST_DAYS * DAY):
        yield (
            f"For lack of space, events that were delivered up to {status['unkept_until']} are not kept, "
            "so a restore of the backend would lose them. Free the disk, or raise openlineage_keep_max_mb."
        )


def explain(error: Exception) -> str:
    if isinstance(error, PermissionError):
        return "Permission denied. Run this as root, or as a member of the spool's group."
    return (error.strerror if isinstance(error, OSError) else None) or str(error)
