"""What the module lineage_report asks of a host: its monitor's results, or the page."""

import os
import tempfile
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import quote

from lineage_agent.answer import serve
from lineage_agent.catalog import Catalog
from lineage_agent.events import Json
from lineage_agent.report import monitoring
from lineage_agent.report.build import build
from lineage_agent.report.period import Period


def answer(
    days: int, end: float, marquez: Json | None, stale_hours: int, environment: str | None, monitors: list[Json]
) -> Json:
    period = Period(datetime.fromtimestamp(end, UTC), days)
    if marquez is None:
        return {"monitor": monitoring.summary(period)}
    os.environ.update(marquez.get("proxy") or {})
    return build(_catalog(marquez), period, stale_hours, environment, monitors)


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
