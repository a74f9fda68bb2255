"""What a tiny job of any engine leaves to be found."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime

from ..verify.clock import Deadline
from ..verify.diagnosis import undelivered
from ..verify.errors import BrokenHop, Hop
from ..verify.lineage import Lineage, Run
from ..verify.marquez import Marquez, stored_namespace
from ..verify.relay import Receipt, runs_in

_OVERRIDES = "Look for a facet or a dataset that the overrides switch off."


@dataclass(frozen=True)
class Canary:
    """`marker` is in each of its events. Datasets go by the last part of their names, which aliases leave alone.

    `columns` maps a column of the output to the one of the input that it is made from.
    """

    label: str
    marker: str
    advice: str
    input: str | None = None
    output: str | None = None
    columns: dict[str, str] = field(default_factory=dict)
    note: str = ""


class UnprovenError(Exception):
    """Nothing is broken, but no job could prove anything now."""


class CanaryTrace:
    """An engine spreads one job over several runs and events, so whatever is wrong may still be put right."""

    def __init__(self, canary: Canary, namespace: str, since: datetime) -> None:
        self.query: Mapping[str, str] = {"mentions": canary.marker}
        self._canary = canary
        self._namespace = namespace
        self._since = since
        self._stored: dict[Marquez, list[Run]] = {}

    def is_stored(self, marquez: Marquez, window: Deadline) -> bool:
        self._stored[marquez] = window.retry(lambda: marquez.runs_mentioning(self._canary.marker, self._since))
        return not self.diagnose(marquez, [])

    def is_delivered(self, receipts: list[Receipt]) -> bool:
        return not (any(receipt.in_state("waiting") for receipt in receipts) or self._fault(_delivered(receipts), ""))

    def diagnose(self, marquez: Marquez | None, receipts: list[Receipt]) -> BrokenHop | None:
        if failure := undelivered(receipt for receipt in receipts if receipt.is_behind):
            return failure
        if not marquez:
            return self._fault(_delivered(receipts), f"the {receipts[0].label}")
        runs, place = self._stored[marquez], f"Marquez at {marquez.url}"
        if _delivered(receipts) and not runs:
            message = f"The {receipts[0].label} delivered the run, but {place} does not have it. Check both URLs."
            return BrokenHop(Hop.DELIVERY, message)
        return self._fault(runs, place)

    def _fault(self, runs: list[Run], place: str) -> BrokenHop | None:
        canary, label, advice = self._canary, self._canary.label, self._canary.advice
        if not runs:
            return BrokenHop(Hop.EMISSION, f"{label} succeeded, but no event of it reached {place}. {advice}")
        if others := sorted({run.namespace for run in runs if stored_namespace(run.namespace) != self._namespace}):
            message = f"{label} went to the namespace {others[0]!r}, not to {self._namespace!r}. {advice}"
            return BrokenHop(Hop.NAMESPACE, message, namespaces=others)
        if run := next((run for run in runs if not run.completed), None):
            return BrokenHop(Hop.EMISSION, f"{label} succeeded, but {place} has {run.job} as {run.state}. {advice}")
        lineage = Lineage.union(run.lineage for run in runs)
        for kind, name, found in (("input", canary.input, lineage.inputs), ("output", canary.output, lineage.outputs)):
            if name and not _any_ends((dataset.name for dataset in found), name):
                return BrokenHop(Hop.DATASETS, f"{label} reached {place} without its {kind} {name}. {_OVERRIDES}")
        for column, source in canary.columns.items():
            sources = (s for key, found in lineage.columns.items() if _any_ends([key], column) for s in found)
            if not _any_ends(sources, source):
                message = f"{label} reached {place} without the lineage of its column {column}. {_OVERRIDES}"
                return BrokenHop(Hop.COLUMN_LINEAGE, message)
        return None


def _delivered(receipts: list[Receipt]) -> list[Run]:
    return runs_in(event for receipt in receipts for event in receipt.in_state("delivered"))


def _any_ends(names: Iterable[str], last: str) -> bool:
    return any(re.split(r"[./]", name)[-1] == last for name in names)
