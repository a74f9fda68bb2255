"""Measures a spool from its files alone, so that it works with the relay down."""

import time

from lineage_agent.base.events import Json
from lineage_agent.delivery.spool import delivered, names, resend
from lineage_agent.delivery.spool.dead_letters import DeadLetters
from lineage_agent.delivery.spool.layout import QUEUE, SET_ASIDE, Spool


def survey(spool: Spool) -> Json:
    count, size, oldest, age = 0, 0, "", 0.0
    if queue := spool.existing(QUEUE):
        for name in filter(names.is_event, queue.names()):
            count += 1
            size += names.cost(name)
            if not oldest or name < oldest:
                oldest = name
        if oldest:
            age = time.time() - (queue.modified_at(oldest) or names.stamp(oldest) / 1e9)
    ledger = spool.read_ledger()
    return {
        "backlog": count,
        "backlog_bytes": size,
        "max_bytes": ledger.max_bytes,
        "oldest_age_seconds": round(max(age, 0.0), 3),
        "delivered": ledger.delivered,
        "repaired": ledger.repaired,
        "set_aside": len(DeadLetters(spool, SET_ASIDE).events()),
        "set_aside_total": ledger.set_aside,
        "dropped": ledger.dropped,
        "last_dropped_at": timestamp(min(ledger.dropped_at, time.time())) if ledger.dropped else None,
        "resend_pending": bool(resend.pending(spool)),
        "unkept_until": timestamp(gap) if (gap := delivered.gap_until(spool)) else None,
    }


def timestamp(seconds: float | None = None) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))
