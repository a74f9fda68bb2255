"""Makes the report from the graph and the monitor's results. report.yml runs it by this name, on older agents too."""

import os
import socket
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from lineage_agent.base.answer import serve
from lineage_agent.base.events import Json
from lineage_agent.errors import AgentError
from lineage_agent.graph.catalog import of_connection
from lineage_agent.graph.reader import Graph
from lineage_agent.graph.report import page, serving
from lineage_agent.graph.report.figures import Figures
from lineage_agent.graph.report.period import Period
from lineage_agent.graph.report.reading import read
from lineage_agent.graph.tags import declarations
from lineage_agent.monitor import history
from lineage_agent.monitoring.monitor import config, lineage, summary


def answer(
    days: int, end: float, marquez: Json | None, stale_hours: int, environment: str | None, monitors: list[Json]
) -> Json:
    period = Period(datetime.fromtimestamp(end, UTC), days)
    if marquez is None:
        return {"monitor": monitor_summary(period)}
    os.environ.update(marquez.get("proxy") or {})
    with lineage.graph_for(of_connection(marquez)) as graph:
        return build(graph, period, stale_hours, environment, monitors)


def build(
    graph: Graph, period: Period, stale_hours: int, environment: str | None, monitors: list[Json], served: bool = False
) -> Json:
    """The page, with what the play and the command say about it. `monitors` has each host's summary."""
    page.libraries()  # before the reading, which can take minutes
    links, declared = _of_monitor(graph)
    data = Figures(read(graph, period, declared, served), period, stale_hours).as_json()
    data |= {"environment": environment, "served": served, "links": links}
    data["checks"] = [check for monitor in monitors for check in monitor["checks"]]
    data["gaps"] += [warning for monitor in monitors for warning in monitor["warnings"]]
    counts = {part: len(data[part]) for part in ("datasets", "jobs", "checks")}
    return {"page": page.render(data), "gaps": data["gaps"], **counts}


def monitor_summary(period: Period) -> Json:
    return _summary(history.read(days=period.days), period)


def serve_gateway(listener: socket.socket) -> None:
    kept = Path(config.load(config.PATH).state_dir, "report.html")
    serving.serve(listener, serving.Pages(_served_page, kept))


def _served_page() -> str:
    settings = config.load(config.PATH)
    if not (wanted := settings.report):
        raise AgentError(f"{settings.host} keeps no graph, so it serves no report.")
    period = Period(datetime.now(UTC), wanted["days"])
    monitors = [_summary(history.of_monitor(settings, period.days, all_hosts=True), period)]
    with lineage.graph(settings) as graph:
        return str(build(graph, period, wanted["stale_hours"], wanted["environment"], monitors, served=True)["page"])


def _summary(found: history.History, period: Period) -> Json:
    return {"checks": summary.rows(found.records, period), "warnings": found.warnings}


def _of_monitor(graph: Graph) -> tuple[Json, declarations.Declarations]:
    """The UIs' addresses and the inventory's tags, if this host's monitor keeps that graph."""
    links = None
    with suppress(AgentError):  # such as a host without the monitor
        settings = config.load(config.PATH)
        if settings.report and lineage.graph(settings).marquez.address == graph.marquez.address:
            links = settings.report["links"]
    return (links, declarations.load()) if links else ({}, declarations.Declarations())


if __name__ == "__main__":
    serve(answer)
