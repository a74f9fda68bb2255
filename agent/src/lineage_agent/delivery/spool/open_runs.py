"""Marks the runs whose START was taken, so that a full spool still takes their end."""

import os
import time
from contextlib import suppress

from lineage_agent.base.events import Event
from lineage_agent.delivery.spool import names
from lineage_agent.delivery.spool.layout import OPEN_RUNS, Spool

_ABANDONED_SECONDS = 30 * 24 * 3600


def is_awaited(spool: Spool, event: Event) -> bool:
    if not (event.is_final and event.run_id and (folder := spool.existing(OPEN_RUNS))):
        return False
    return folder.modified_at(names.of_run(event.run_id)) is not None


def note(spool: Spool, event: Event) -> None:
    """The event is in the queue already, so a marker that cannot be kept is no error."""
    if not event.run_id:
        return
    with suppress(OSError):
        if event.data.get("eventType") == "START":
            os.close(spool.folder(OPEN_RUNS).create(names.of_run(event.run_id)))
        elif event.is_final and (folder := spool.existing(OPEN_RUNS)):
            folder.remove(names.of_run(event.run_id))


def sweep(spool: Spool) -> None:
    """Forget the runs that were killed, or that ended on another host."""
    if folder := spool.existing(OPEN_RUNS):
        for name in folder.names():
            if (folder.modified_at(name) or 0) < time.time() - _ABANDONED_SECONDS:
                folder.remove(name)
