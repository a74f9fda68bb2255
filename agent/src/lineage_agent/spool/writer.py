"""Puts an event into a spool. It keeps no state, so it is safe in any thread and across a fork."""

import os

from lineage_agent.base.events import Event, InvalidEventError, parse
from lineage_agent.delivery.spool import names, open_runs
from lineage_agent.delivery.spool.layout import MAX_EVENT_BYTES, QUEUE, Spool
from lineage_agent.delivery.spool.ledger import FormatError
from lineage_agent.errors import AgentError

__all__ = ["DroppedError", "write_event"]


class DroppedError(AgentError):
    """The event is not in the spool. It has been counted there, if the spool could be opened."""


def write_event(path: str | os.PathLike[str], body: bytes) -> str:
    """Return the event's file name once it is on disk, or raise DroppedError."""
    try:
        with Spool(path) as spool:
            return _write(spool, body)
    except FormatError as error:
        raise DroppedError(f"cannot write to {path}: {error}") from error
    except OSError as error:
        raise DroppedError(
            f"cannot write to the spool {path}: {error.strerror or error}. "
            "It must exist, on a disk with free space, and this user must be in its group."
        ) from error


def _write(spool: Spool, body: bytes) -> str:
    cost, event = names.on_disk(len(body)), _parsed(body)
    with spool.ledger() as ledger:
        refusal = None
        if len(body) > MAX_EVENT_BYTES:
            refusal = f"the event has {len(body)} bytes, and the limit is {MAX_EVENT_BYTES}. Emit smaller facets."
        elif ledger.used_bytes + cost > ledger.max_bytes and not open_runs.is_awaited(spool, event):
            refusal = f"the spool is at its limit of {ledger.max_bytes} bytes. 'lineage-agent status' says why."
        if refusal:
            ledger.count_dropped()
        else:
            ledger.used_bytes += cost
        name = names.new(ledger.next_stamp(), len(body))
    if refusal:
        raise DroppedError(refusal)
    try:
        spool.folder(QUEUE).write(name, body)
    except OSError:
        with spool.ledger() as ledger:
            ledger.used_bytes -= cost
            ledger.count_dropped()
        raise
    open_runs.note(spool, event)
    return name


def _parsed(body: bytes) -> Event:
    """What is no event is written all the same, for the relay to set aside with its reason."""
    try:
        return parse(body) if len(body) <= MAX_EVENT_BYTES else Event(body, {})
    except InvalidEventError:
        return Event(body, {})
