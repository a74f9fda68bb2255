"""What the relay says about itself: over HTTP, in the journal, and in the spool for the status command."""

import json
import logging
import threading
import time
from contextlib import suppress
from pathlib import Path

from lineage_agent.base.events import Json
from lineage_agent.delivery.relay.failure import Failure
from lineage_agent.delivery.relay.progress import Progress
from lineage_agent.delivery.spool.layout import RELAY_REPORT, Spool
from lineage_agent.delivery.spool.status import is_catching_up
from lineage_agent.delivery.spool.survey import survey, timestamp

log = logging.getLogger(__name__)

_REPEAT_SECONDS = 60
_SLOW_SURVEY_SECONDS = 0.05
_RENEW_SECONDS = 10


class State:
    def __init__(self, spool: Path, name: str, url: str) -> None:
        self.spool = spool
        self.name = name
        self._url = url
        self._failure: Failure | None = None
        self._reported_at = 0.0
        self._lock = threading.Lock()
        self._survey: Json = {}
        self._survey_expires = 0.0
        self._progress = Progress()
        self._gained_at: float | None = None

    def report(self, failure: Failure | None) -> None:
        """Take the result of the latest attempt to deliver."""
        previous, self._failure = self._failure, failure
        if failure is None:
            if previous:
                log.info("Delivering again")
                self.publish()
        elif (
            previous is None
            or (previous.kind, previous.status) != (failure.kind, failure.status)
            or time.monotonic() - self._reported_at > _REPEAT_SECONDS
        ):
            self._reported_at = time.monotonic()
            log.warning("Cannot deliver to %s (%s): %s", self._url, failure.kind, failure.message)
            self.publish()

    def observe(self, count: int, oldest: str) -> None:
        """Take a listing of the backlog."""
        now = time.time()
        if self._progress.is_gaining(now, count, oldest):
            if not 0 <= now - (self._gained_at or 0) < _RENEW_SECONDS:
                self._gained_at = now
                self.publish()
        elif self._gained_at:
            self._gained_at = None
            self.publish()

    def publish(self) -> None:
        with suppress(OSError), Spool(self.spool) as spool:
            spool.top.write(RELAY_REPORT, json.dumps(self._connection()).encode() + b"\n")

    def status(self) -> Json:
        with self._lock:
            started = time.monotonic()
            if started >= self._survey_expires:
                with Spool(self.spool) as spool:
                    self._survey = survey(spool)
                # Listing a long backlog takes a while. Eager pollers must not take that time from delivery.
                took = time.monotonic() - started
                self._survey_expires = started + min(took * 10, 5) if took > _SLOW_SURVEY_SECONDS else 0
            report = self._connection()
            return report | self._survey | {"catching_up": is_catching_up(report, self._survey["backlog"])}

    def _connection(self) -> Json:
        failure, gained_at = self._failure, self._gained_at
        return {
            "name": self.name,
            "url": self._url,
            "last_error": failure.public() if failure else None,
            "gained_at": timestamp(gained_at) if gained_at else None,
        }
