"""One pass over the events that arrived since the last."""

import logging
from datetime import timedelta

from lineage_agent.base import web
from lineage_agent.errors import AgentError
from lineage_agent.upkeep.reopened.database import Database, Run
from lineage_agent.upkeep.reopened.progress import ATTEMPTS, Progress

# Marquez logs an event and updates its run in separate transactions, which may end well after the event's stamp.
_OVERLAP = timedelta(minutes=5)
_FIRST_LOOK = timedelta(days=7)
_BATCH = 25

log = logging.getLogger(__name__)


class Closer:
    def __init__(self, database: Database, port: int, progress: Progress, page_size: int = 20_000) -> None:
        self._database = database
        self._api = web.Client(web.Url.parse(f"http://127.0.0.1:{port}/api/v1/lineage", "Marquez's port"), timeout=60)
        self._progress = progress
        self._page_size = page_size

    def sweep(self, now: float, look_back: timedelta | None = None) -> None:
        progress = self._progress
        newest = self._database.newest_arrival()
        if newest is None:
            return
        progress.forget_old(now)
        if look_back:
            progress.tries.clear()
        # A database that ends before the mark was restored from a backup.
        if look_back or progress.read_until is None or progress.read_until > newest:
            after = newest - (look_back or _FIRST_LOOK)
        else:
            after = progress.read_until - _OVERLAP
        self._close(progress.due(now), now)
        while after < newest:
            until = min(self._database.page_end(after, self._page_size) or newest, newest)
            # A refused event is logged all the same, so each try would otherwise cause the next.
            self._close([run for run in self._database.reopened(after, until) if run not in progress.tries], now)
            progress.read_until = after = until
            progress.save()

    def _close(self, ids: list[str], now: float) -> None:
        for start in range(0, len(ids), _BATCH):
            self._close_batch(ids[start : start + _BATCH], now)
            self._progress.save()

    def _close_batch(self, ids: list[str], now: float) -> None:
        answers = {run.id: self._post(run) for run in self._database.runs(ids) if run.final and not run.finished}
        # Marquez takes a job's graph and its outputs' current versions from the last arrival too.
        later = [run for run in self._database.runs(self._database.successors(answers)) if run.final]
        for run in later:
            log.info("Sent %s of the later run %s of %r again: HTTP %d", run.kind, run.id, run.job, self._post(run))

        still_open = set()
        for run in self._database.runs({*answers, *(run.id for run in later)}):
            if run.finished and not run.final:
                status = self._post(run)
                log.info(
                    "Run %s of %r started again meanwhile. Sent its %s: HTTP %d", run.id, run.job, run.kind, status
                )
            elif run.id in answers and run.finished:
                log.info("Closed run %s of %r with its %s: HTTP %d", run.id, run.job, run.kind, answers[run.id])
            elif run.id in answers and run.final:
                still_open.add(run.id)
                count = self._progress.count_try(run.id, now)
                outlook = "Giving up" if count >= ATTEMPTS else f"Try {count} of {ATTEMPTS}"
                log.warning("Run %s of %r stays open after HTTP %d. %s.", run.id, run.job, answers[run.id], outlook)
        for settled in set(ids) - still_open:
            self._progress.tries.pop(settled, None)

    def _post(self, run: Run) -> int:
        """An API that takes no connection ends the pass, and costs the run no try."""
        try:
            return self._api.request("POST", body=run.event.encode(), limit=0).status
        except web.NoAnswerError as error:
            if not error.connected:
                port = self._api.url.port
                raise AgentError(
                    f"Marquez does not answer on port {port}: {error.reason}. See marquez.service."
                ) from None
            log.warning("No answer to the %s of run %s: %s", run.kind, run.id, error.reason)
            return 0
