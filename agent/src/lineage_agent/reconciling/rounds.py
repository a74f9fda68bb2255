"""Each host reports its notes to the ledger. The one that has been there longest compares that with Airflow."""

import json
import logging
import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from lineage_agent.airflow_lineage import run_notes
from lineage_agent.base.events import Json
from lineage_agent.base.folder import Folder
from lineage_agent.reconciling import comparison, ends
from lineage_agent.reconciling.airflow_rows import Airflow
from lineage_agent.reconciling.ledger import KEEP_SECONDS, LOST_SECONDS, Ledger, Row
from lineage_agent.reconciling.outcomes import Outcome
from lineage_agent.reconciling.sender import Sender

log = logging.getLogger(__name__)

PERIOD_SECONDS = 15
_TAKEN = "taken"
# A task that had the file open when it was taken may wait a second for its lock.
_LAST_WRITER_SECONDS = 1.5
# Airflow logs what a user does before it does it.
_LOG_OVERLAP_SECONDS = 60


@dataclass
class Reconciler:
    name: str
    folder: Path
    sender: Sender
    grace: float  # how long after Airflow's end the provider may still send its own
    clock: Callable[[], float] = time.time
    sleep: Callable[[float], None] = time.sleep
    _differing: dict[tuple[str, str], float] = field(default_factory=dict)  # since when, by run and end
    _reported_at: float = 0

    def start_over(self) -> None:
        """After a fault of the database, the tables may be gone, and the other hosts need time to report."""
        self._differing, self._reported_at = {}, 0

    def round(self, connection: Any) -> None:
        earlier, self._differing = self._differing, {}
        self.sender.faults.clear()
        ledger, airflow = Ledger(connection), Airflow(connection)
        if not self._reported_at:
            ledger.create()
        self._report(ledger)
        now, hosts = self.clock(), ledger.hosts()
        live = [host for host in hosts if host.reported_at > now - LOST_SECONDS]
        if not live or live[0].name != self.name:
            return
        due_since = min(host.reported_at for host in live) - self.grace
        compared = max((host.compared_at for host in hosts if host.compared_at), default=now)
        touched = airflow.touched_since(datetime.fromtimestamp(compared - _LOG_OVERLAP_SECONDS, UTC))
        differing = {}
        for dag_id, run_id in sorted(ledger.watched() | touched):
            for entry, outcome in self._differences(ledger, airflow, dag_id, run_id):
                key = entry["id"], outcome.event_type
                differing[key] = earlier.get(key, self.clock())
                if differing[key] <= due_since:
                    self._end(ledger, entry, outcome, differing[key])
            if self.clock() > self._reported_at + PERIOD_SECONDS:
                self._report(ledger)
        ledger.compared(self.name, now)
        self._differing = differing

    def _report(self, ledger: Ledger) -> None:
        self._record_taken(ledger)  # what a failed round has left
        self._reported_at = self.clock()
        with closing(Folder.open(self.folder)) as folder, suppress(FileNotFoundError):
            folder.move(run_notes.FILE, folder, _TAKEN)
            self.sleep(_LAST_WRITER_SECONDS)
        self._record_taken(ledger)
        ledger.report(self.name, self._reported_at)

    def _record_taken(self, ledger: Ledger) -> None:
        with suppress(FileNotFoundError), (self.folder / _TAKEN).open("rb") as lines:
            for line in lines:
                try:
                    note = json.loads(line)
                except ValueError:  # its writer was killed
                    continue
                if isinstance(note, dict) and note.get("format") == run_notes.FORMAT:
                    ledger.record(note)
            (self.folder / _TAKEN).unlink()

    def _differences(
        self, ledger: Ledger, airflow: Airflow, dag_id: str, run_id: str
    ) -> Iterator[tuple[Json, Outcome]]:
        if not (rows := list(ledger.rows(dag_id, run_id))):
            return
        now, run = self.clock(), airflow.run(dag_id, run_id)
        if run and (unnoted := comparison.unnoted([row.entry for row in rows], run, now)):
            for entry in unnoted:
                ledger.record(entry)
            rows = list(ledger.rows(dag_id, run_id))
        for row in rows:
            outcome = comparison.outcome(row.entry, run)
            agrees = outcome is not None and _has_arrived(row, outcome, now)
            if agrees != row.settled:
                ledger.settle(row, now if agrees else None)
            if outcome and not agrees:
                yield row.entry, outcome

    def _end(self, ledger: Ledger, entry: Json, outcome: Outcome, noticed: float) -> None:
        event = ends.event(entry, outcome, noticed)
        if entry.get("sent") in outcome.accepts:
            # The others have this end, so the backends that missed it get one of the same type.
            event |= {"eventType": entry["sent"], "eventTime": entry["event_time"]}
            missed = self.sender.send(event, entry["missed"])
            sent = {"at": entry["at"], "sent": entry["sent"]}
        else:
            missed = self.sender.send(event)
            sent = {"at": max(self.clock(), entry.get("at", 0)), "sent": outcome.event_type}
            log.info(
                "Sent %s for %s in %s: %s", outcome.event_type, entry["job"]["name"], entry["run_id"], outcome.state
            )
        ledger.record({"id": entry["id"], "event_time": event["eventTime"], "missed": missed, **sent})


def _has_arrived(row: Row, outcome: Outcome, now: float) -> bool:
    entry = row.entry
    return entry.get("sent") in outcome.accepts and not (entry["missed"] and entry["at"] > now - KEEP_SECONDS)
