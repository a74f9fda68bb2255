"""Asks relays what became of a run's events."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from .clock import Deadline
from .errors import BrokenHop, Hop
from .lineage import Dataset, Run
from .service import Service

FINAL_STATES = {"COMPLETE": "COMPLETED", "FAIL": "FAILED", "ABORT": "ABORTED"}
# A scheduler emits a run's last event a moment after Airflow shows the run as ended.
QUIET_SECONDS = 2
OPEN_RUN_SECONDS = 6
SHORT_BACKLOG = 100
CANARY = "lineage_canary"


@dataclass
class Receipt:
    """One relay's account of one run. `error` says why there is none."""

    name: str
    stored: bool
    host: str | None = None
    error: str | None = None
    status: dict[str, Any] = field(default_factory=dict)
    events: list[dict[str, Any]] = field(default_factory=list)

    @property
    def label(self) -> str:
        return f"relay for '{self.name}'" + (f" on {self.host}" if self.host else "")

    @property
    def backlog(self) -> int:
        return int(self.status.get("backlog") or 0)

    def in_state(self, state: str) -> list[dict[str, Any]]:
        return [event for event in self.events if event["state"] == state]

    @property
    def is_behind(self) -> bool:
        """Whether events of the run may still wait: a long backlog hides them, but a busy host's few do not."""
        hidden = self.backlog > SHORT_BACKLOG or (self.backlog and self.status.get("last_error"))
        return bool(self.in_state("waiting") or hidden or self.status.get("resend_pending"))

    @property
    def is_failing(self) -> bool:
        """A backend that is kept busy with a backlog refuses a post now and then."""
        return bool(self.status.get("last_error")) and not self.status.get("catching_up")

    @property
    def has_open_run(self) -> bool:
        ended = {event["run_id"] for event in self.events if event["event_type"] in FINAL_STATES}
        return any(event["run_id"] not in ended for event in self.events)


class Relay:
    def __init__(self, settings: Mapping[str, Any], deadline: Deadline, host: str | None = None) -> None:
        self.name: str = settings["name"]
        self.stored = bool(settings.get("stored"))
        self._settings = settings
        self._deadline = deadline
        self._host = host

    def receipt(self, query: Mapping[str, str] | None) -> Receipt:
        """Without `query`, the relay's status alone."""
        receipt = Receipt(self.name, self.stored, self._host)
        try:
            if query:
                receipt.events = self._get("/receipts", "events", query)["events"]
            receipt.status = self._get("/status", "backlog")
        except BrokenHop as failure:
            receipt.error = failure.message
        return receipt

    def _get(self, path: str, key: str, query: Mapping[str, str] | None = None) -> dict[str, Any]:
        client = Service("relays", self._settings, Hop.RELAY, self._deadline)
        answer = client.request("GET", path, query)
        if answer.status != 200 or key not in answer.data:
            raise BrokenHop(Hop.RELAY, f"{client.url}{path} answered {answer}. Check relays.url and the relay's log.")
        return answer.data


def dag_run_query(dag_id: str, run_id: str) -> dict[str, str]:
    return {"dag_id": dag_id, "dag_run_id": run_id}


def runs_in(events: Iterable[Mapping[str, Any]]) -> list[Run]:
    """From receipts' events, where those of one run may come from several hosts, in any order."""
    runs: dict[str, Run] = {}
    for event in events:
        new = Run(event["run_id"], event["job_namespace"], event["job_name"], "RUNNING", task_id=event.get("task_id"))
        run = runs.setdefault(new.id, new)
        run.state = FINAL_STATES.get(event["event_type"], run.state)
        run.lineage.inputs.update(map(Dataset.of, event.get("inputs") or []))
        for output in event.get("outputs") or []:
            run.lineage.outputs.add(Dataset.of(output))
            for column, sources in (output.get("columns") or {}).items():
                run.lineage.add_column(output["name"], column, sources)
    return list(runs.values())


def collect(
    relays: list[dict[str, Any]], dag_id: str, run_id: str, host: str | None, timeout: int, check_mode: bool
) -> dict[str, Any]:
    """The result of openlineage_receipts."""
    deadline = Deadline(timeout)
    for waited in deadline.polls():
        receipts = [Relay(relay, deadline, host).receipt(dag_run_query(dag_id, run_id)) for relay in relays]
        if all(_settled(receipt, waited, dag_id.startswith(CANARY)) for receipt in receipts):
            break
    return {"changed": False, "host": host, "run_id": run_id, "relays": [asdict(receipt) for receipt in receipts]}


def _settled(receipt: Receipt, waited: float, is_canary: bool) -> bool:
    if receipt.is_behind:
        # A relay sends the canary ahead of its backlog, so a backlog that drains hides none of its events.
        held_up = receipt.in_state("waiting") or receipt.is_failing or receipt.status.get("resend_pending")
        if held_up or not is_canary:
            return False
    # With two schedulers, a run that starts on this host may end on another.
    return waited >= (OPEN_RUN_SECONDS if receipt.has_open_run or receipt.error else QUIET_SECONDS)


def parse_results(results: Iterable[Mapping[str, Any]], run_id: str | None) -> list[Receipt]:
    """Read the `receipts` option: registered results of openlineage_receipts."""
    receipts: list[Receipt] = []
    for result in results:
        if result.get("skipped"):
            continue
        if result.get("unreachable") or result.get("failed"):
            raise BrokenHop(
                Hop.RELAY, f"A host gave no receipts: {result.get('msg')}. Bring it back, and verify again."
            )
        try:
            receipts += [Receipt(**relay) for relay in result["relays"]]
        except (KeyError, TypeError) as error:
            raise BrokenHop(Hop.OPTIONS, "receipts must be a list of results of openlineage_receipts.") from error
        if result.get("run_id") != run_id:
            raise BrokenHop(Hop.OPTIONS, f"receipts describe the run {result.get('run_id')}. Set run_id to the same.")
    return receipts
