"""Turns reports into alerts when something changes, and keeps each until all its channels have it."""

import logging
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from datetime import UTC, datetime

from lineage_agent.base.state_file import StateError, StateFile, state_folder
from lineage_agent.errors import AgentError
from lineage_agent.monitoring.alerts.channels import PartlyDeliveredError, channels
from lineage_agent.monitoring.alerts.conditions import SEVERITIES, Alert, Fine, Problem
from lineage_agent.monitoring.alerts.config import AlertConfig

log = logging.getLogger("lineage_agent.alerts")

MAX_PENDING = 1000
# A message that a channel finds too long would hold up all later ones.
_MAX_MESSAGE = 2000


class Alerter:
    def __init__(self, config: AlertConfig) -> None:
        self._config = config

    def report(self, *conditions: Problem | Fine) -> list[str]:
        """Alert on what changed, and retry what earlier runs could not deliver.

        Returns what went wrong on the way, which is logged too and never raised.
        """
        with ExitStack() as stack:
            turn = _Turn(self._config, stack)
            for condition in conditions:
                turn.note(condition)
            turn.deliver()
        for failure in turn.failures:
            log.error("%s", failure)
        return turn.failures

    def open_sources(self) -> list[str]:
        """The sources whose problem has not ended."""
        with ExitStack() as stack:
            return list(_Turn(self._config, stack).open)


@dataclass
class _Pending:
    alert: Alert
    channels: list[str]


class _Turn:
    """Holds the state's lock for as long as `stack` is open."""

    def __init__(self, config: AlertConfig, stack: ExitStack) -> None:
        self.failures: list[str] = []
        self._channels = channels(config)
        self._file = StateFile(state_folder(config.state_dir) / f"alerts-{config.name}.json")
        self._keeps_state = True
        self._changed = False
        self.open: dict[str, Alert] = {}
        self._watermarks: dict[str, str] = {}
        self._pending: list[_Pending] = []
        try:
            stack.enter_context(self._file.locked())
            stored = self._file.read() or {"open": [], "pending": []}
            try:
                self.open = {item["source"]: Alert(**item) for item in stored["open"]}
                self._watermarks = {source: str(mark) for source, mark in stored.get("watermarks", {}).items()}
                for item in stored["pending"]:
                    pending = [name for name in item["channels"] if name in self._channels]
                    self._pending.append(_Pending(Alert(**item["alert"]), pending))
            except (KeyError, TypeError, AttributeError):
                raise self._file.damaged() from None
        except StateError as error:
            self._go_without_state(error)

    def note(self, condition: Problem | Fine) -> None:
        known = self.open.get(condition.source)
        now = datetime.now(UTC).isoformat(timespec="seconds")
        message = str(condition.message)
        if len(message) > _MAX_MESSAGE:
            message = message[: _MAX_MESSAGE - 3] + "..."
        if isinstance(condition, Problem):
            if grown := (condition.watermark or "") > self._watermarks.get(condition.source, ""):
                self._watermarks[condition.source] = str(condition.watermark)
            if known and not grown and (known.severity, condition.severity) != SEVERITIES:
                return
            # Whoever was told of a critical problem must hear of its end.
            severity = "critical" if known and known.severity == "critical" else condition.severity
            alert = known = Alert(now, severity, condition.source, message, condition.dag)
            self.open[condition.source] = alert
        elif known:
            alert = Alert(now, "info", condition.source, f"Resolved: {message}", condition.dag or known.dag)
            del self.open[condition.source]
            self._watermarks.pop(condition.source, None)
        else:
            return
        pending = [name for name in self._channels if name != "email" or known.severity == "critical"]
        self._pending.append(_Pending(alert, pending))
        self._changed = True

    def deliver(self) -> None:
        self._save()
        for name, send in self._channels.items():
            for item in [item for item in self._pending if name in item.channels]:
                try:
                    send(item.alert)
                except PartlyDeliveredError as error:
                    self.failures.append(f"Alert by {name}: {error}")
                except AgentError as error:
                    # Later alerts wait too, so that an end never arrives before its start.
                    self.failures.append(f"Alert by {name} failed, and the next run tries again. {error}")
                    break
                item.channels.remove(name)
                self._changed = True
                self._save()
        if (excess := len(self._pending) - MAX_PENDING) > 0:
            self.failures.append(f"Gave up the {excess} oldest alerts, as only {MAX_PENDING} may wait.")
            del self._pending[:excess]
            self._changed = True
            self._save()

    def _save(self) -> None:
        self._pending = [item for item in self._pending if item.channels]
        if self._changed and self._keeps_state:
            try:
                opened, pending = map(asdict, self.open.values()), map(asdict, self._pending)
                self._file.write({"open": list(opened), "pending": list(pending), "watermarks": self._watermarks})
            except StateError as error:
                self._go_without_state(error)
        self._changed = False

    def _go_without_state(self, error: StateError) -> None:
        """A full disk is just when an alert is needed."""
        self._keeps_state = False
        self.failures.append(f"{error} Until then, alerts repeat on every run.")
