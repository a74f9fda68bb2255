"""From Marquez and the monitor's results to a page."""

from lineage_agent.base.events import Json
from lineage_agent.graph.catalog import Catalog
from lineage_agent.graph.report import page
from lineage_agent.graph.report.figures import Figures
from lineage_agent.graph.report.period import Period
from lineage_agent.graph.report.reading import read


def build(catalog: Catalog, period: Period, stale_hours: int, environment: str | None, monitors: list[Json]) -> Json:
    """The page, with what the play and the command say about it. `monitors` has each host's summary."""
    page.libraries()  # before the reading, which can take minutes
    data = Figures(read(catalog, period), period, stale_hours).as_json()
    data["environment"] = environment
    data["checks"] = [check for monitor in monitors for check in monitor["checks"]]
    data["gaps"] += [warning for monitor in monitors for warning in monitor["warnings"]]
    counts = {part: len(data[part]) for part in ("datasets", "jobs", "checks")}
    return {"page": page.render(data), "gaps": data["gaps"], **counts}
