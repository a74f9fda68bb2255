"""Requests to send delivered events again. The relay works them off, oldest first."""

import json
import re
import time
from dataclasses import asdict, dataclass
from pathlib import Path

from lineage_agent.base.events import InvalidEventError, parse
from lineage_agent.base.folder import ForeignFileError
from lineage_agent.delivery.spool.layout import RESEND, Spool

RETIRED = ".retired"
CONNECTION = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,39}")

_NAME = re.compile(r"[0-9]{19}\.json")


@dataclass
class Request:
    since: int
    # Another connection, whose events are wanted up to the time of the request.
    source: str | None = None
    until: int = 0
    # The cursor: how many events of which segment have been queued or passed over.
    segment: str = ""
    events: int = 0


def ask(spool: Spool, since: int, source: str | None = None) -> None:
    with spool.ledger() as ledger:
        stamp = ledger.next_stamp()
    save(spool, f"{stamp:019d}.json", Request(since, source, int(time.time())))


def save(spool: Spool, name: str, request: Request) -> None:
    spool.folder(RESEND).write(name, json.dumps(asdict(request)).encode() + b"\n")


def pending(spool: Spool) -> list[str]:
    return sorted(filter(_NAME.fullmatch, spool.names(RESEND)))


def load(spool: Spool, name: str) -> Request | None:
    """None for what is no request. Producers can write here, so a source is never more than a name."""
    try:
        request = Request(**parse(spool.folder(RESEND).read(name, 4096)).data)
    except (FileNotFoundError, ForeignFileError, InvalidEventError, TypeError):
        return None
    numbers = all(isinstance(value, int) and value >= 0 for value in (request.since, request.until, request.events))
    named = request.source is None or (isinstance(request.source, str) and CONNECTION.fullmatch(request.source))
    return request if numbers and named and isinstance(request.segment, str) else None


def sources(path: Path, connection: str | None) -> list[Path]:
    """The spools that hold a connection's delivered events, seen from the spool that is to send them."""
    path = path.absolute()
    if connection is None:
        return [path]
    found = (path.parent / RETIRED / connection, path.parent / connection)
    return [other for other in found if other != path and other.is_dir() and not other.is_symlink()]
