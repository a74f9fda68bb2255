"""Whether Marquez answers."""

import time
from pathlib import Path

from lineage_agent.base.shapes import read_secret
from lineage_agent.errors import AgentError
from lineage_agent.graph.catalog import Catalog, CatalogError
from lineage_agent.monitoring.checks.result import Result
from lineage_agent.monitoring.monitor.config import Block
from lineage_agent.monitoring.monitor.finding import outcome


def catalog(marquez: Block, timeout: float = 60) -> Catalog:
    url, token, ca = (Path(marquez["folder"], name) for name in ("marquez.url", "marquez.token", "marquez-ca.pem"))
    if not url.exists():
        raise AgentError("Marquez's host was away when the monitor was set up. Run site.yml again.")
    return Catalog(
        read_secret(url),
        token_file=token if token.exists() else None,
        ca_cert=ca if ca.exists() else None,
        timeout=timeout,
    )


def health(marquez: Block) -> Result:
    """A listing needs the database too, and unlike /healthcheck it passes the gateway."""
    reader, start = catalog(marquez, timeout=15), time.monotonic()
    try:
        answer = reader.get("namespaces", limit=1)
    except CatalogError as error:
        return outcome("marquez", False, f"Marquez cannot be read. {error}")
    if "namespaces" not in answer:
        return outcome("marquez", False, "Something other than Marquez answers at its URL.")
    seconds = round(time.monotonic() - start, 3)
    return outcome("marquez", True, "Marquez and its database answer.", seconds=seconds)
