"""The one place where an event changes between the spool and the backend."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from lineage_agent.base.events import Event
from lineage_agent.delivery.relay import marquez, marquez_graph, secrets

# Changes event.data, and returns a phrase for each kind of change that it made.
Step = Callable[[Event], list[str]]

REPAIRS: dict[str, Sequence[Step]] = {"marquez": (marquez.repair, marquez_graph.complete), "generic": ()}


@dataclass(frozen=True)
class Rewriter:
    """Edits are changes that the user asked for, such as dataset aliases, and do not count as repairs.

    Repairs come last, so that no edit can produce what the backend cannot store.
    """

    edits: Sequence[Step] = ()
    repairs: Sequence[Step] = ()

    def apply(self, event: Event) -> list[str]:
        """Return the repairs that were made. An unchanged event keeps its bytes."""
        secrets.mask(event)
        _run(self.edits, event)
        return _run(self.repairs, event)


def _run(steps: Sequence[Step], event: Event) -> list[str]:
    changes = [change for step in steps for change in step(event)]
    if changes:
        event.encode()
    return changes
