"""Harmless writes that show whether the backend can store anything. The relay's token may allow nothing else."""

import json
import uuid

from lineage_agent.delivery.relay.outcomes import QueuedEvent
from lineage_agent.delivery.spool.survey import timestamp

NAMESPACE = "lineage-stack"
JOB = "relay-probe"

_PRODUCER = "urn:lineage-stack:relay"
_RUN_ID = str(uuid.uuid5(uuid.NAMESPACE_URL, _PRODUCER))


class Probe:
    """The last final event that was delivered. Sending it again leaves its run as it is."""

    def __init__(self) -> None:
        self._last: QueuedEvent | None = None

    def note_delivery(self, queued: QueuedEvent) -> None:
        if queued.event.is_final:
            self._last = queued

    def note_attempt(self, queued: QueuedEvent) -> None:
        """A run that goes on must not get its old end again. Even a write that fails may have been stored."""
        if self._last and self._last.run == queued.run:
            self._last = None

    def forget(self) -> None:
        self._last = None

    def repeat(self) -> bytes | None:
        return self._last.event.body if self._last else None


def synthetic() -> bytes:
    """The last resort. Its names are fixed, so however often it is sent, the catalog gains one job and one run."""
    event = {
        "eventType": "COMPLETE",
        "eventTime": timestamp(),
        "producer": _PRODUCER,
        "schemaURL": "https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/RunEvent",
        "run": {"runId": _RUN_ID},
        "job": {"namespace": NAMESPACE, "name": JOB},
    }
    return json.dumps(event).encode()
