"""Puts an event into a spool. It keeps no state, so it is safe in any thread and across a fork."""

import os

from lineage_agent.errors import AgentError
from lineage_agent.spool import names
from lineage_agent.spool.layout import MAX_EVENT_BYTES, QUEUE, Spool
from lineage_agent.spool.ledger import FormatError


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
    cost = names.on_disk(len(body))
    with spool.ledger() as ledger:
        refusal = None
        if len(body) > MAX_EVENT_BYTES:
            refusal = f"the event has {len(body)} bytes, and the limit is {MAX_EVENT_BYTES}. Emit smaller facets."
        elif ledger.used_bytes + cost > ledger.max_bytes:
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
    return name
