"""What an event touches in the backend, and so which other events it must keep its order with.

Marquez stores an event in many small transactions, and most rows keep what arrived last. A child also creates its
parent's job and run if they are missing, and a read is tied to the version that is current when it arrives.
"""

from typing import Any, NamedTuple, TypedDict

import msgspec

from lineage_agent.base.events import Event, Json, mapping, objects, text
from lineage_agent.delivery.relay.rewrite import Rewriter

# The mode of a claim that no other event may share. Any other mode is a read, and stands for what the reader says
# about the dataset: reads that say the same give the same result in any order.
EXCLUSIVE = 0

_CANARY = "lineage_canary"
_REMEMBERED = 4000


class Claims(NamedTuple):
    """Jobs and datasets by the hashes of their names, each with its mode. Events that are alike share one object."""

    modes: dict[int, int]
    is_canary: bool = False


class Footprint(NamedTuple):
    run: int | None
    parent_run: int | None
    claims: Claims


def footprint(event: Event) -> Footprint:
    """Of an event as it will be sent."""
    return Footprint(*_runs(event.data), _claims(event.data))


def _runs(data: Json) -> tuple[int | None, int | None]:
    own, parent = text(data, "run", "runId"), text(_parent(data), "run", "runId")
    return hash(own.lower()) if own else None, hash(parent.lower()) if parent else None


def _parent(data: Json) -> Json:
    return mapping(data, "run", "facets", "parent") or mapping(data, "run", "facets", "parentRun")


def _claims(data: Json) -> Claims:
    parent = _parent(data)
    # Without the namespace, as Marquez creates a missing parent in its child's.
    jobs = [name for node in (data, parent, mapping(parent, "root")) if (name := text(node, "job", "name"))]
    modes = {hash(("job", name)): EXCLUSIVE for name in jobs}
    written = objects(data, "outputs") + ([mapping(data, "dataset")] if "dataset" in data else [])
    uses = [(found, _description(found)) for found in objects(data, "inputs")]
    for dataset, mode in uses + [(found, EXCLUSIVE) for found in written]:
        for named in (dataset, *objects(dataset, "facets", "symlinks", "identifiers")):
            key = hash(("dataset", text(named, "namespace"), text(named, "name")))
            modes[key] = mode if modes.get(key, mode) == mode else EXCLUSIVE
    names = jobs + [text(dataset, "name") or "" for dataset in written]
    return Claims(modes, any(_CANARY in name for name in names))


def _description(dataset: Json) -> int:
    facets = mapping(dataset, "facets")
    columns = [
        (text(column, "name"), kind, text(column, "description"))
        for column in objects(facets, "schema", "fields")
        if (kind := text(column, "type")) not in (None, "UNKNOWN")
    ]
    source, about = text(facets, "dataSource", "name"), text(facets, "documentation", "description")
    return hash((*columns, source, about, text(facets, "lifecycleStateChange", "lifecycleStateChange"))) or 1


# The parts of an event that its footprint depends on, also through aliases and repairs. The decoder skips the rest.
class _Name(TypedDict, total=False):
    namespace: str
    name: str


class _Run(TypedDict, total=False):
    runId: str


class _Root(TypedDict, total=False):
    job: _Name


class _Parent(_Root, total=False):
    run: _Run
    root: _Root | None


class _RunFacets(TypedDict, total=False):
    parent: _Parent
    parentRun: _Parent


class _OwnRun(_Run, total=False):
    facets: _RunFacets | None


class _DatasetFacets(TypedDict, total=False):
    schema: msgspec.Raw
    symlinks: msgspec.Raw
    dataSource: msgspec.Raw
    documentation: msgspec.Raw
    columnLineage: msgspec.Raw
    lifecycleStateChange: msgspec.Raw


class _Dataset(_Name, total=False):
    facets: _DatasetFacets | None


class _Outline(TypedDict, total=False):
    producer: str
    run: _OwnRun
    job: _Name
    dataset: _Dataset
    inputs: list[_Dataset] | None
    outputs: list[_Dataset] | None


class Skimmer:
    """Finds a footprint in a fraction of the time that rewriting takes, as fresh events wait for all of them."""

    def __init__(self, rewriter: Rewriter) -> None:
        self._rewriter = rewriter
        self._decode = msgspec.json.Decoder(_Outline).decode
        self._known: dict[int, Claims] = {}

    def skim(self, body: bytes) -> Footprint | None:
        """None if it takes the whole event to tell."""
        try:
            outline: Any = self._decode(body)
        except (ValueError, RecursionError):
            return None
        if "trino" in outline.get("producer", ""):  # Its job and datasets follow from its SQL.
            return None
        runs = _runs(outline)
        mapping(outline, "run").pop("runId", None)
        _parent(outline).pop("run", None)
        shape = msgspec.json.encode(outline)
        if not (claims := self._known.get(hash(shape))):
            try:
                event = Event(shape, msgspec.json.decode(shape))
                self._rewriter.apply(event)
            except Exception:
                return None
            if len(self._known) >= _REMEMBERED:
                self._known.clear()
            claims = self._known[hash(shape)] = _claims(event.data)
        return Footprint(*runs, claims)
