"""Passes a producer's event on to Marquez if its job is in one of the producer's namespaces."""

import json
from fnmatch import fnmatchcase
from wsgiref.types import WSGIEnvironment

from lineage_agent.base.web import Client, NoAnswerError
from lineage_agent.delivery.relay import probe
from lineage_agent.delivery.relay.failure import OTHER_NAMESPACE
from lineage_agent.delivery.relay.routes import Answer, RefusedError, read_body


def pass_on(marquez: Client, namespaces: dict[str, list[str]], environ: WSGIEnvironment) -> Answer:
    """nginx has checked the token, and names its producer."""
    try:
        event = json.loads(read_body(environ))
        job = dict(event.get("job") or {})
        # Marquez gets what was checked: of a key that stands twice, another parser might take the other.
        body = json.dumps(event).encode()
    except (AttributeError, RecursionError, TypeError, ValueError):
        raise RefusedError(400, "the body is no OpenLineage event") from None
    namespace, allowed = job.get("namespace"), namespaces.get(environ["HTTP_X_PRODUCER"], [])
    if job == {"namespace": probe.NAMESPACE, "name": probe.JOB}:  # by which any relay tells an outage from a bad event
        body = probe.synthetic()
    elif not (isinstance(namespace, str) and any(fnmatchcase(namespace, pattern) for pattern in allowed)):
        raise RefusedError(403, f"{OTHER_NAMESPACE} {namespace!a:.100}. It has {', '.join(allowed)}.")
    try:
        return Answer(*marquez.request("POST", body=body))
    except NoAnswerError as error:
        raise RefusedError(504 if error.connected else 502, str(error)) from None
