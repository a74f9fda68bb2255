"""The relay as a process: its claim on the spool, its threads, signals and systemd."""

import logging
import os
import signal
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from pathlib import Path

from lineage_agent.delivery.relay import api, sockets
from lineage_agent.delivery.relay.backend import Backend
from lineage_agent.delivery.relay.backlog import Backlog
from lineage_agent.delivery.relay.feeder import Feeder
from lineage_agent.delivery.relay.limits import Limiter, Limits
from lineage_agent.delivery.relay.outcomes import Outcomes, dead_letter_limit
from lineage_agent.delivery.relay.pace import Pace
from lineage_agent.delivery.relay.posts import Posts
from lineage_agent.delivery.relay.receipts import Receipts
from lineage_agent.delivery.relay.rewrite import Rewriter
from lineage_agent.delivery.relay.sender import Sender
from lineage_agent.delivery.relay.server import Server
from lineage_agent.delivery.relay.state import State
from lineage_agent.delivery.spool.layout import DELIVERED, OPEN_RUNS, QUEUE, REPAIRED, RESEND, SET_ASIDE, Spool
from lineage_agent.delivery.spool.space import LEAST_BACKLOG_BYTES
from lineage_agent.errors import AgentError

log = logging.getLogger(__name__)

_POLL_SECONDS = 0.1
_DISK_RETRY_SECONDS = 2.0
_STOP_SECONDS = 2.0
_STOP_SIGNALS = {signal.SIGTERM, signal.SIGINT}


class Relay:
    def __init__(self, state: State, backend: Backend, rewriter: Rewriter, limits: Limits, senders: int) -> None:
        self._state = state
        self._senders = senders
        self._rewriter = rewriter
        self._dead_letter_bytes = dead_letter_limit(limits.max_bytes or LEAST_BACKLOG_BYTES)
        self._limiter = Limiter(limits)
        self._receipts = Receipts()
        self._stop = threading.Event()
        self._wake = threading.Event()
        self._posts = Posts(backend, self._wake.set)
        self._crashed = False

    def serve(self, addresses: Sequence[sockets.Address]) -> int:
        """Run until SIGTERM or SIGINT, and return the exit status."""
        self._claim(self._state.spool)
        listeners, accepted = sockets.listen(addresses)
        # Blocked before any thread starts, so that they all inherit it and only the wait below gets the signals.
        signal.pthread_sigmask(signal.SIG_BLOCK, _STOP_SIGNALS)
        routes = api.routes(self._state, self._receipts, self._rewriter, self._wake.set)
        server = Server(routes, listeners, accepted) if listeners else None
        self._state.publish()
        threads = [self._start(work) for work in (self._deliver, self._keep_up, *([server.run] if server else []))]
        for (host, _), listener in zip(addresses, listeners, strict=True):
            log.info("Listening on %s:%d for the connection %s", host, listener.getsockname()[1], self._state.name)
        sockets.announce(addresses, listeners)
        signal.sigwait(_STOP_SIGNALS)
        self._stop.set()
        self._wake.set()
        if server:
            server.stop(_STOP_SECONDS)
        # An event whose answer takes longer stays in the spool, and is sent again by the next relay.
        deadline = time.monotonic() + _STOP_SECONDS
        for thread in threads:
            thread.join(max(deadline - time.monotonic(), 0))
        log.info("Stopped")
        return int(self._crashed)

    def _claim(self, path: Path) -> None:
        try:
            with Spool(path) as spool:
                if spool.claim() is None:
                    raise AgentError(f"Another relay is delivering {path}. Stop it, or give this one its own spool.")
                self._prepare(spool)
        except OSError as error:
            raise AgentError(
                f"Cannot use the spool {path}: {error.strerror or error}. "
                "It must be a folder that this user owns, with the producers' group and mode 2770."
            ) from None

    def _prepare(self, spool: Spool) -> None:
        self._limiter.set_limit(spool)
        # Made now, because a full disk would have no room for them when they are needed.
        with suppress(OSError):
            for name in (QUEUE, SET_ASIDE, REPAIRED, DELIVERED, RESEND, OPEN_RUNS):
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
                self._posts.abandon()

    def _drain(self, spool: Spool) -> None:
        """Returns when a resend is requested, which has to start ahead of whatever is listed or held."""
        feeder = Feeder(spool, self._state.spool)
        with closing(Outcomes(spool, self._receipts, self._dead_letter_bytes)) as outcomes:
            backlog = Backlog(spool, self._rewriter, outcomes, feeder=feeder, observe=self._state.observe)
            sender = Sender(backlog, outcomes, self._posts, self._state.report, Pace(self._senders))
            next_check = 0.0
            while not self._stop.is_set():
                if time.monotonic() >= next_check:
                    next_check = time.monotonic() + _POLL_SECONDS
                    if feeder.has_news():
                        break
                self._sleep(sender.step())
            while sender.finish():
                self._sleep(_POLL_SECONDS)

    def _sleep(self, seconds: float) -> None:
        """Until an answer or an event arrives."""
        self._wake.wait(min(seconds, _POLL_SECONDS))
        self._wake.clear()

    def _keep_up(self) -> None:
        while not self._stop.is_set():
            try:
                with Spool(self._state.spool) as spool:
                    self._limiter.step(spool)
            except OSError as error:
                log.error("Cannot keep the spool %s within its limits: %s", self._state.spool, error)
            self._stop.wait(1)
