"""The relay as a process: its claim on the spool, its threads, signals and systemd."""

import logging
import os
import signal
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from waitress.server import create_server

from lineage_agent.errors import AgentError
from lineage_agent.relay import sockets
from lineage_agent.relay.api import Api
from lineage_agent.relay.backend import Backend
from lineage_agent.relay.backlog import Backlog
from lineage_agent.relay.courier import Courier
from lineage_agent.relay.outcomes import Outcomes, shelf_limit
from lineage_agent.relay.receipts import Receipts
from lineage_agent.relay.rewrite import Rewriter
from lineage_agent.relay.state import State
from lineage_agent.spool.layout import MAX_EVENT_BYTES, QUEUE, REPAIRED, SET_ASIDE, Spool

log = logging.getLogger(__name__)

_POLL_SECONDS = 0.1
_DISK_RETRY_SECONDS = 2.0
_STOP_SECONDS = 2.0
_STOP_SIGNALS = {signal.SIGTERM, signal.SIGINT}


class Relay:
    def __init__(self, state: State, backend: Backend, rewriter: Rewriter, max_bytes: int) -> None:
        self._state = state
        self._backend = backend
        self._rewriter = rewriter
        self._max_bytes = max_bytes
        self._receipts = Receipts()
        self._stop = threading.Event()
        self._wake = threading.Event()
        self._crashed = False
        self._dropped = 0

    def serve(self, addresses: Sequence[sockets.Address]) -> int:
        """Run until SIGTERM or SIGINT, and return the exit status."""
        self._claim(self._state.spool)
        listeners = sockets.listen(addresses)
        # Blocked before any thread starts, so that they all inherit it and only the wait below gets the signals.
        signal.pthread_sigmask(signal.SIG_BLOCK, _STOP_SIGNALS)
        # Room for the framing of chunks. Bodies stay in memory, because a full disk must get a proper answer.
        limit = MAX_EVENT_BYTES + 1024**2
        api = Api(self._state, self._receipts, self._rewriter, self._wake.set)
        server = create_server(
            api, sockets=listeners, ident="lineage-agent", max_request_body_size=limit, inbuf_overflow=limit + 1
        )
        self._state.publish()
        self._start(server.run)
        delivery = self._start(self._deliver)
        for (host, _), listener in zip(addresses, listeners, strict=True):
            log.info("Listening on %s:%d for the connection %s", host, listener.getsockname()[1], self._state.name)
        sockets.announce(addresses, listeners)
        signal.sigwait(_STOP_SIGNALS)
        self._stop.set()
        self._wake.set()
        # An event whose answer takes longer stays in the spool, and is sent again by the next relay.
        delivery.join(_STOP_SECONDS)
        log.info("Stopped")
        return int(self._crashed)

    def _claim(self, path: Path) -> None:
        try:
            with Spool(path) as spool:
                if spool.claim() is None:
                    raise AgentError(f"Another relay is delivering {path}. Stop it, or give this one its own spool.")
                self._prepare(spool)
                self._dropped = spool.read_ledger().dropped
        except OSError as error:
            raise AgentError(
                f"Cannot use the spool {path}: {error.strerror or error}. "
                "It must be a folder that this user owns, with the producers' group and mode 2770."
            ) from None

    def _prepare(self, spool: Spool) -> None:
        with spool.ledger() as ledger:
            ledger.max_bytes = self._max_bytes
        # Made now, because a full disk would have no room for them when they are needed.
        with suppress(OSError):
            for name in (QUEUE, SET_ASIDE, REPAIRED):
                spool.folder(name)

    def _start(self, work: Callable[[], None]) -> threading.Thread:
        def guarded() -> None:
            try:
                work()
            except Exception:
                log.exception("The relay cannot go on")
            if not self._stop.is_set():
                self._crashed = True
                os.kill(os.getpid(), signal.SIGTERM)

        thread = threading.Thread(target=guarded, daemon=True)
        thread.start()
        return thread

    def _deliver(self) -> None:
        while not self._stop.is_set():
            try:
                with Spool(self._state.spool) as spool:
                    self._drain(spool)
            except OSError as error:
                log.error("Cannot work in the spool %s: %s", self._state.spool, error)
                self._stop.wait(_DISK_RETRY_SECONDS)

    def _drain(self, spool: Spool) -> None:
        outcomes = Outcomes(spool, self._receipts, shelf_limit(self._max_bytes))
        courier = Courier(Backlog(spool, self._rewriter, outcomes), outcomes, self._backend.post, self._state.report)
        next_check = 0.0
        while not self._stop.is_set():
            pause = courier.step()
            if pause is None:
                self._wake.wait(_POLL_SECONDS)
                self._wake.clear()
            elif pause:
                self._stop.wait(pause)
            if time.monotonic() >= next_check:
                next_check = time.monotonic() + 1
                self._check_ledger(spool)

    def _check_ledger(self, spool: Spool) -> None:
        """Repeat the producers' drops here, as their own messages are scattered over task logs."""
        with spool.ledger() as ledger:
            # A ledger that was lost comes back with the default limit.
            ledger.max_bytes = self._max_bytes
            new, self._dropped = ledger.dropped - self._dropped, ledger.dropped
        if new > 0:
            log.error("Dropped events: %d more, %d in all. The spool or its disk is full.", new, self._dropped)
