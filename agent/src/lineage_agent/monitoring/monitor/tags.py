"""Whether the tags' rules hold, whether the declared names are clear, and whether Marquez shows it all."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from datetime import UTC, datetime
from functools import cache, partial
from pathlib import Path

from lineage_agent.base.state_file import StateError, StateFile
from lineage_agent.errors import AgentError
from lineage_agent.graph.catalog import Catalog
from lineage_agent.graph.questions.view import View
from lineage_agent.graph.reader import Graph
from lineage_agent.graph.tags.declarations import Declarations, Tag, load
from lineage_agent.graph.tags.showing import Wanted, show
from lineage_agent.graph.tags.tagging import Tagging
from lineage_agent.monitoring.checks.result import Result
from lineage_agent.monitoring.monitor import lineage
from lineage_agent.monitoring.monitor.config import Config
from lineage_agent.monitoring.monitor.finding import outcome, put_off

NAMES, SHOWN = "tags:names", "tags:marquez"
_BUILD_SECONDS = 120
_SHOWN_IN_MESSAGE, _NAMES_KEPT = 3, 100

Probe = Callable[[], Result]


def probes(config: Config, graph: Callable[[], Graph]) -> Iterator[tuple[str, Probe]]:
    """Each is to be called before the next is taken. They share one moment of the monitor's `graph`."""
    if not config.tags:
        return
    marquez = config.tags["marquez"]
    try:
        declared = load(Path(config.tags["file"]))
    except AgentError as error:
        yield NAMES, partial(outcome, NAMES, False, str(error))
        return
    if not declared:
        if marquez:
            with suppress(Exception):  # nobody waits for this, and the next pulse tries again
                show(marquez["access"], Wanted())
        return
    kept_up = bool(config.graph and config.graph["kept_up"])
    with ExitStack() as stack:
        own = cache(lambda: _tagging(stack, graph(), declared))

        @cache
        def local() -> Tagging | None:
            """If the graph is on another host, or of another Marquez, this one needs its own."""
            catalog = Catalog(marquez["url"])
            if kept_up and graph().marquez.address == catalog.address:
                return own()
            other = stack.enter_context(Graph(catalog, folder=Path(config.state_dir, "graphs")))
            other.update(seconds=_BUILD_SECONDS)
            return _tagging(stack, other, declared)

        if kept_up:
            yield NAMES, partial(_if_built, NAMES, own, _names)
            for tag in (tag for tag in declared.tags if tag.forbidden_in):
                name = f"tag:{tag.name}"
                yield name, partial(_if_built, name, own, partial(_rule, name, tag, config.state_dir))
        if marquez:
            yield SHOWN, partial(_if_built, SHOWN, local, partial(_shown, marquez["access"]))


def _tagging(stack: ExitStack, graph: Graph, declared: Declarations) -> Tagging | None:
    """A part of the graph would end alerts, and take tags away, for no reason."""
    stack.enter_context(graph.db.reading())
    return Tagging(View(graph.db), declared) if graph.db.value("SELECT complete FROM state") else None


def _if_built(name: str, tagging: Callable[[], Tagging | None], probe: Callable[[Tagging], Result]) -> Result:
    found = tagging()
    return probe(found) if found else put_off(name, lineage.GRAPH, "It was not checked, as the graph is being built.")


def _names(tagging: Tagging) -> Result:
    unclear = tagging.unclear()
    message = _some(unclear) or "Each declared name is found in the graph."
    return outcome(NAMES, not unclear, message, "warning", unclear=len(unclear))


def _rule(name: str, tag: Tag, state_dir: str, tagging: Tagging) -> Result:
    """The newest violation is the news: it comes first, and raises the watermark of an open alert."""
    broken = {
        one.carried.node.full_name + "?" * (not one.carried.certain): one
        for one in tagging.violations()
        if one.carried.tag == tag.name
    }
    since = _first_seen(StateFile(Path(state_dir, "tags", f"{tag.name}.json")), list(broken))
    if not broken:
        return outcome(name, True, f"No {tag.name} is in {', '.join(tag.forbidden_in)}.", tag.severity, violations=0)
    found = [broken[place] for place in sorted(broken, key=since.__getitem__, reverse=True)]
    severity = tag.severity if any(one.carried.certain for one in found) else "warning"
    values = {"violations": len(found), "names": [one.carried.node.name for one in found[:_NAMES_KEPT]]}
    message = _some([f"{one.message}." for one in found])
    return outcome(name, False, message, severity, watermark=max(since.values()), **values)


def _first_seen(file: StateFile, places: list[str]) -> dict[str, str]:
    """Without its file, as on a full disk, the alert still goes out."""
    before: dict[str, str] = {}
    since = dict.fromkeys(places, "0")
    with suppress(StateError), file.locked():
        with suppress(StateError):
            before = (file.read() or {}).get("since", {})
        now = datetime.now(UTC).isoformat(timespec="microseconds")
        if (found := {place: before.get(place, now) for place in places}) != before:
            file.write({"since": found})
        since = found
    return since


def _shown(access: dict[str, str], tagging: Tagging) -> Result:
    changes = show(access, Wanted.of(tagging))
    return outcome(SHOWN, True, "Marquez shows the tags, owners and descriptions.", "warning", changes=changes)


def _some(sentences: list[str]) -> str:
    more = len(sentences) - _SHOWN_IN_MESSAGE
    return " ".join(sentences[:_SHOWN_IN_MESSAGE]) + (f" lineage-agent tags lists {more:,} more." if more > 0 else "")
