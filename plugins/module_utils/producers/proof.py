"""engine_verify from start to end: run an engine's canary, and find that run on every connection."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable, Mapping
from datetime import UTC, datetime
from typing import Any

from ..host.task import TaskError
from ..verify.arrival import LASTING_FAULTS
from ..verify.clock import Clock, Deadline
from ..verify.diagnosis import relay_down, set_aside, undelivered
from ..verify.errors import BrokenHop, Hop
from ..verify.lineage import Dataset, Lineage, Run
from ..verify.marquez import Marquez, stored_namespace
from ..verify.relay import FINAL_STATES, Receipt, Relay
from ..verify.service import dig
from .canary import Canary, UnprovenError
from .spark import canary as spark_canary
from .trino import canary as trino_canary

_OVERRIDES = "Look for a facet or a dataset that the overrides switch off."
CANARIES: dict[str, Callable[[Mapping[str, Any], Deadline], Canary]] = {
    "spark": spark_canary.run,
    "trino": trino_canary.run,
}


def verify(check_mode: bool, clock: Clock | None = None, **params: Any) -> dict[str, Any]:
    result: dict[str, Any] = {"changed": False, "proven": False, "runs": [], "connections": {}}
    if check_mode:
        return result | {"msg": "Check mode runs no job, so nothing was proven."}
    try:
        result |= {"msg": Proof(params, clock or Clock(), result).run(), "proven": True}
    except UnprovenError as reason:
        result.update(failed=True, msg=f"Lineage is UNPROVEN: {reason}")
    except TaskError as error:
        result.update(failed=True, hop=Hop.OPTIONS.value, msg=str(error))
    except BrokenHop as failure:
        result.update(failure.details, failed=True, hop=failure.hop.value, msg=str(failure))
    return result


class Proof:
    def __init__(self, params: Mapping[str, Any], clock: Clock, result: dict[str, Any]) -> None:
        self._params = params
        self._result = result
        self._deadline = Deadline(clock, params["timeout"])
        self._stores = {store["name"]: Marquez(store, self._deadline) for store in params["marquez"]}
        self._relays = [Relay(relay, self._deadline) for relay in params["relays"]]
        self._began = datetime.now(UTC)
        self._pending = dict.fromkeys([*self._stores, *(relay["name"] for relay in params["relays"])])

    def run(self) -> str:
        if not self._pending:
            raise UnprovenError("there is no relay to ask, and no Marquez to read back.")
        patience = self._params["lineage_timeout"]
        self._deadline.within(max(patience, 10)).retry(self._check_readers)
        canary = CANARIES[self._params["engine"]](self._params["canary"], self._deadline)
        window = self._deadline.within(patience)
        delivered: list[Any] = []
        while True:
            receipts = [relay.mentioning(canary.marker) for relay in self._relays]
            if failure := set_aside(receipts):
                raise failure
            failure = window.retry(lambda: self._look(canary, receipts))  # noqa: B023 - called at once
            if failure is None:
                break
            behind = [receipt for receipt in receipts if receipt.is_behind]
            before, delivered = delivered, [receipt.status.get("delivered") for receipt in behind]
            if behind and before != delivered:  # a backlog drains
                window = self._deadline.within(patience)
            if window.passed or (before and _refused(behind, self._began)):
                raise relay_down(receipts) or undelivered(behind) or failure
            window.pause()
        outcome = ", ".join(f"{state} by {name}" for name, state in self._result["connections"].items())
        return f"{canary.label} succeeded, and its lineage was {outcome}.{canary.note}"

    def _check_readers(self) -> None:
        for marquez in self._stores.values():
            marquez.check(self._params["namespace"])
        if failure := relay_down(relay.receipt("", None) for relay in self._relays):
            raise failure

    def _look(self, canary: Canary, receipts: list[Receipt]) -> BrokenHop | None:
        """What is still wrong on the first connection that is unproven."""
        failures = []
        accounts = {receipt.name: receipt for receipt in receipts}
        for name in list(self._pending):
            marquez, receipt = self._stores.get(name), accounts.get(name)
            runs = self._stored(marquez, canary) if marquez else _delivered(accounts[name])
            place = f"Marquez at {marquez.url}" if marquez else f"the {accounts[name].label}"
            if marquez and not runs and receipt and receipt.in_state("delivered"):
                message = f"The {receipt.label} delivered the run, but {place} does not have it. Check both URLs."
                failures.append(BrokenHop(Hop.DELIVERY, message))
            elif failure := _fault(canary, runs, self._params["namespace"], place):
                failures.append(failure)
            else:
                del self._pending[name]
                self._result["connections"][name] = "stored" if marquez else "accepted"
            self._result["runs"] = [run.as_result() for run in runs] or self._result["runs"]
        return failures[0] if failures else None

    def _stored(self, marquez: Marquez, canary: Canary) -> list[Run]:
        """Only the events tell the runs' ids. The runs tell what Marquez has made of them."""
        runs: dict[str, Run | None] = {}
        for event in marquez.events(self._began, datetime.now(UTC)):
            if canary.marker in json.dumps(event):
                run_id, job = event["run"]["runId"], event["job"]
                if run_id not in runs:
                    runs[run_id] = marquez.run(run_id, job["namespace"], job["name"])
                for output in event.get("outputs") or []:
                    fields = dig(output, "facets", "columnLineage", "fields") or {}
                    for column, facet in fields.items():
                        if run := runs[run_id]:
                            run.lineage.add_column(output["name"], column, facet.get("inputFields") or [])
        return list(filter(None, runs.values()))


def _refused(receipts: list[Receipt], since: datetime) -> bool:
    errors = (receipt.status.get("last_error") or {} for receipt in receipts)
    return any(error.get("kind") in LASTING_FAULTS and datetime.fromisoformat(error["at"]) > since for error in errors)


def _delivered(receipt: Receipt) -> list[Run]:
    runs: dict[str, Run] = {}
    for event in receipt.events:
        run = runs.setdefault(
            event["run_id"], Run(event["run_id"], event["job_namespace"], event["job_name"], "RUNNING")
        )
        if event["state"] == "delivered":
            run.state = FINAL_STATES.get(event["event_type"], run.state)
            run.lineage.inputs |= set(map(Dataset.of, event["inputs"]))
            run.lineage.outputs |= set(map(Dataset.of, event["outputs"]))
            for output in event["outputs"]:
                for column, sources in output["columns"].items():
                    run.lineage.add_column(output["name"], column, sources)
    return list(runs.values())


def _fault(canary: Canary, runs: list[Run], namespace: str, place: str) -> BrokenHop | None:
    if not runs:
        return BrokenHop(Hop.EMISSION, f"{canary.label} succeeded, but no event of it reached {place}. {canary.advice}")
    if others := sorted({run.namespace for run in runs if stored_namespace(run.namespace) != namespace}):
        message = f"{canary.label} went to the namespace {others[0]!r}, not to {namespace!r}. {canary.advice}"
        return BrokenHop(Hop.NAMESPACE, message, namespaces=others)
    if unfinished := [run for run in runs if not run.completed]:
        message = f"{canary.label} succeeded, but {place} has {unfinished[0].job} as {unfinished[0].state}."
        return BrokenHop(Hop.EMISSION, f"{message} {canary.advice}")
    lineage = Lineage.union(run.lineage for run in runs)
    for kind, name, found in (("input", canary.input, lineage.inputs), ("output", canary.output, lineage.outputs)):
        if name and not _any_ends((dataset.name for dataset in found), name):
            return BrokenHop(Hop.DATASETS, f"{canary.label} reached {place} without its {kind} {name}. {_OVERRIDES}")
    for column, source in canary.columns.items():
        sources = (s for key, found in lineage.columns.items() if _any_ends([key], column) for s in found)
        if not _any_ends(sources, source):
            message = f"{canary.label} reached {place} without the lineage of its column {column}. {_OVERRIDES}"
            return BrokenHop(Hop.COLUMN_LINEAGE, message)
    return None


def _any_ends(names: Iterable[str], last: str) -> bool:
    return any(re.split(r"[./]", name)[-1] == last for name in names)
