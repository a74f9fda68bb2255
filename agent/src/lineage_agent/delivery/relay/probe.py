"""A harmless write that shows whether the backend can store anything. The relay's token may allow nothing else."""

import json
import uuid

from lineage_agent.delivery.spool.survey import timestamp

NAMESPACE = "lineage-stack"
JOB = "relay-probe"

_PRODUCER = "urn:lineage-stack:relay"
_RUN_ID = str(uuid.uuid5(uuid.NAMESPACE_URL, _PRODUCER))


def synthetic() -> bytes:
    """Its names are fixed, so however often it is sent, the catalog gains one job and one run."""
    event = {
        "eventType": "COMPLETE",
        "eventTime": timestamp(),
        "producer": _PRODUCER,
        "schemaURL": "https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/RunEvent",
        "run": {"runId": _RUN_ID},
        "job": {"namespace": NAMESPACE, "name": JOB},
    }
    return json.dumps(event).encode()
