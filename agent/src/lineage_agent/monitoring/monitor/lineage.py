"""Whether Marquez answers, and whether the graph keeps up with it."""

import time
from contextlib import suppress
from pathlib import Path

from lineage_agent.base.shapes import read_secret
from lineage_agent.errors import AgentError
from lineage_agent.graph.catalog import Catalog, CatalogError
from lineage_agent.graph.reader import Graph
from lineage_agent.monitoring.checks.result import Result
from lineage_agent.monitoring.monitor.config import PATH, Block, Config, load
from lineage_agent.monitoring.monitor.finding import outcome

GRAPH = "graph:marquez"
LOCAL_MARQUEZ = "http://127.0.0.1:5000"
_GRAPH_SECONDS = 120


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


def graph(config: Config) -> Graph:
    if not config.marquez:
        raise AgentError(
            f"{config.host} reads no Marquez. The graph is on the first scheduler, or else Marquez's host."
        )
    return Graph(catalog(config.marquez), (config.graph or {}).get("access"), Path(config.state_dir, "graphs"))


def graph_for(marquez: Catalog | None) -> Graph:
    """The monitor's graph and login, if it reads that Marquez or none is named. Any other has a graph of its own."""
    with suppress(AgentError):  # such as a host without the monitor
        found = graph(load(PATH))
        if marquez is None or marquez.address == found.marquez.address:
            return found
    return Graph(marquez or Catalog(LOCAL_MARQUEZ))


def keep_up(own: Graph) -> Result:
    progress = own.update(seconds=_GRAPH_SECONDS)
    building = f"The graph is being built, and has {progress.share:.0%} of Marquez's events."
    message = "The graph has Marquez's events." if progress.complete else building
    return outcome(GRAPH, True, " ".join([message, *progress.gaps]), "warning", share=round(progress.share, 3))
