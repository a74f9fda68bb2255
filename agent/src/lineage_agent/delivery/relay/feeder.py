"""Works off a request to send delivered events again, by putting them into the queue a few at a time."""

import logging
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from lineage_agent.delivery.spool import delivered, names, resend
from lineage_agent.delivery.spool.layout import DELIVERED, QUEUE, RESEND, Spool
from lineage_agent.delivery.spool.survey import timestamp

log = logging.getLogger(__name__)

_BATCH_EVENTS = 50
_BATCH_BYTES = 4 * 1024**2

# A segment, how many of its events end with this one, and the event.
_Kept = tuple[str, int, bytes]


class Feeder:
    def __init__(self, spool: Spool, path: Path) -> None:
        self._spool = spool
        self._path = path
        self._name: str | None = None
        self._request = resend.Request(0)
        self._events: Iterator[_Kept] | None = None
        self._stamp = 0
        self._take_next_request()

    @property
    def busy(self) -> bool:
        return self._name is not None

    def has_news(self) -> bool:
        return not self.busy and bool(resend.pending(self._spool))

    def feed(self) -> list[str]:
        """Queue the next batch, and return its names. None are left when it is empty and `busy` is false."""
        fed: list[str] = []
        try:
            while self._name and not fed:
                self._queue_batch(fed)
                if fed:
                    # After the events, so that a kill repeats a batch and skips none.
                    resend.save(self._spool, self._name, self._request)
                else:
                    log.info("Every event since %s has been queued again", timestamp(self._request.since))
                    self._spool.folder(RESEND).remove(self._name)
                    self._take_next_request()
        except OSError as error:
            log.error("Cannot queue delivered events again: %s", error)
            self._events = None
        return fed

    def _take_next_request(self) -> None:
        self._name, self._events = None, None
        for name in resend.pending(self._spool):
            if request := resend.load(self._spool, name):
                self._name, self._request = name, request
                return
            log.warning("Moving %r out of %s: it is no request", name, RESEND)
            self._spool.folder(RESEND).disown(name)

    def _queue_batch(self, fed: list[str]) -> None:
        self._events = self._events or self._read()
        with self._spool.ledger() as ledger:
            self._stamp = max(self._stamp, ledger.next_stamp() // 1000)
            room = min(_BATCH_BYTES, (ledger.max_bytes - ledger.used_bytes) // 4)
        for segment, count, body in islice(self._events, _BATCH_EVENTS):
            self._stamp += 1
            name = names.resent(self._stamp, len(body), kept=self._request.source is None)
            self._spool.folder(QUEUE).write(name, body)
            with self._spool.ledger() as ledger:
                ledger.used_bytes += names.cost(name)
            fed.append(name)
            self._request.segment, self._request.events = segment, count
            if (room := room - names.cost(name)) <= 0:
                return

    def _read(self) -> Iterator[_Kept]:
        request = self._request
        segment, done = request.segment, request.events
        while found := self._first_segment(segment):
            name, path = found
            with suppress(FileNotFoundError), Spool(path) as source:
                folder = source.existing(DELIVERED)
                if folder and (folder.modified_at(name) or 0) >= request.since - 1:
                    for count, (at, body) in enumerate(delivered.read(folder, name), 1):
                        wanted = at >= request.since and (request.source is None or at <= request.until)
                        if wanted and (name != segment or count > done):
                            yield name, count, body
            segment, done = name + "+", 0

    def _first_segment(self, least: str) -> tuple[str, Path] | None:
        """Looked up each time, because a source can be retired, and its segments come and go."""
        found = []
        for path in resend.sources(self._path, self._request.source):
            with suppress(FileNotFoundError, PermissionError), Spool(path) as source:
                if folder := source.existing(DELIVERED):
                    found += [(name, path) for name in delivered.segments(folder) if name >= least]
        return min(found, default=None)
