"""Keeps a spool within its limits. It has a thread of its own, since delivery can wait for minutes."""

import logging
import os
import time
from dataclasses import dataclass

from lineage_agent.delivery.spool import delivered, open_runs, space
from lineage_agent.delivery.spool.layout import Spool

log = logging.getLogger(__name__)

_TRIM_SECONDS = 5
_SWEEP_SECONDS = 3600


@dataclass(frozen=True)
class Limits:
    """A size that is None follows the disk."""

    max_bytes: int | None = None
    keep_days: int = delivered.DEFAULT_DAYS
    keep_bytes: int | None = None


class Limiter:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._dropped: int | None = None
        self._next_trim = self._next_sweep = 0.0

    def step(self, spool: Spool) -> None:
        self.set_limit(spool)
        if (now := time.monotonic()) >= self._next_trim:
            self._next_trim = now + _TRIM_SECONDS
            disk, limits = os.fstatvfs(spool.top.fd), self._limits
            delivered.trim(spool, limits.keep_days, lambda size: space.delivered_limit(disk, size, limits.keep_bytes))
        if now >= self._next_sweep:
            self._next_sweep = now + _SWEEP_SECONDS
            open_runs.sweep(spool)

    def set_limit(self, spool: Spool) -> None:
        """Also repeats the producers' drops here, as their own messages are scattered over task logs."""
        disk = os.fstatvfs(spool.top.fd)
        with spool.ledger() as ledger:
            ledger.max_bytes = self._limits.max_bytes or space.backlog_limit(disk, ledger.used_bytes)
            before, self._dropped = self._dropped, ledger.dropped
        if before is not None and (new := self._dropped - before) > 0:
            log.error("Dropped events: %d more, %d in all. The spool or its disk is full.", new, self._dropped)
