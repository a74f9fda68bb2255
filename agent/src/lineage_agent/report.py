"""Makes the report from Marquez and the monitor's results. report.yml runs it by this name, on older agents too."""

import os
import tempfile
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import quote

from lineage_agent.base.answer import serve
from lineage_agent.base.events import Json
from lineage_agent.graph.catalog import Catalog
from lineage_agent.graph.report import page
from lineage_agent.graph.report.figures import Figures
from lineage_agent.graph.report.period import Period
from lineage_agent.graph.report.reading import read
from lineage_agent.monitor import history
from lineage_agent.monitoring.monitor import summary


def answer(
    days: int, end: float, marquez: Json | None, stale_hours: int, environment: str | None, monitors: list[Json]
) -> Json:
    period = Period(datetime.fromtimestamp(end, UTC), days)
    if marquez is None:
        return {"monitor": monitor_summary(period)}
    os.environ.update(marquez.get("proxy") or {})
    return build(_catalog(marquez), period, stale_hours, environment, monitors)


def build(catalog: Catalog, period: Period, stale_hours: int, environment: str | None, monitors: list[Json]) -> Json:
    """The page, with what the play and the command say about it. `monitors` has each host's summary."""
    page.libraries()  # before the reading, which can take minutes
    data = Figures(read(catalog, period), period, stale_hours).as_json()
    data["environment"] = environment
    data["checks"] = [check for monitor in monitors for check in monitor["checks"]]
    data["gaps"] += [warning for monitor in monitors for warning in monitor["warnings"]]
    counts = {part: len(data[part]) for part in ("datasets", "jobs", "checks")}
    return {"page": page.render(data), "gaps": data["gaps"], **counts}


def monitor_summary(period: Period) -> Json:
    found = history.read(days=period.days)
    return {"checks": summary.rows(found.records, period), "warnings": found.warnings}


def _catalog(marquez: Json) -> Catalog:
    url, reader = marquez["url"], marquez.get("reader")
    if reader:
        url = url.replace("://", f"://{quote(reader['username'], safe='')}:{quote(reader['password'], safe='')}@", 1)
    with tempfile.TemporaryDirectory() as folder:

        def file(name: str) -> Path | None:
            if not marquez.get(name):
                return None
            Path(folder, name).write_text(marquez[name], "utf-8")
            return Path(folder, name)

        return Catalog(url, token_file=None if reader else file("token"), ca_cert=file("ca_cert"))


if __name__ == "__main__":
    serve(answer)
