"""Makes the report from the graph and the monitor's results. report.yml runs it by this name, on older agents too."""

import os
from datetime import UTC, datetime

from lineage_agent.base.answer import serve
from lineage_agent.base.events import Json
from lineage_agent.graph.catalog import of_connection
from lineage_agent.graph.reader import Graph
from lineage_agent.graph.report import page
from lineage_agent.graph.report.figures import Figures
from lineage_agent.graph.report.period import Period
from lineage_agent.graph.report.reading import read
from lineage_agent.monitor import history
from lineage_agent.monitoring.monitor import summary
from lineage_agent.monitoring.monitor.lineage import graph_for


def answer(
    days: int, end: float, marquez: Json | None, stale_hours: int, environment: str | None, monitors: list[Json]
) -> Json:
    period = Period(datetime.fromtimestamp(end, UTC), days)
    if marquez is None:
        return {"monitor": monitor_summary(period)}
    os.environ.update(marquez.get("proxy") or {})
    with graph_for(of_connection(marquez)) as graph:
        return build(graph, period, stale_hours, environment, monitors)


def build(graph: Graph, period: Period, stale_hours: int, environment: str | None, monitors: list[Json]) -> Json:
    """The page, with what the play and the command say about it. `monitors` has each host's summary."""
    page.libraries()  # before the reading, which can take minutes
    data = Figures(read(graph, period), period, stale_hours).as_json()
    data["environment"] = environment
    data["checks"] = [check for monitor in monitors for check in monitor["checks"]]
    data["gaps"] += [warning for monitor in monitors for warning in monitor["warnings"]]
    counts = {part: len(data[part]) for part in ("datasets", "jobs", "checks")}
    return {"page": page.render(data), "gaps": data["gaps"], **counts}


def monitor_summary(period: Period) -> Json:
    found = history.read(days=period.days)
    return {"checks": summary.rows(found.records, period), "warnings": found.warnings}


if __name__ == "__main__":
    serve(answer)
