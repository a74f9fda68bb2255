"""Write one HTML page: the lineage graph, and the last days' runs, volume, freshness, drift and health."""

import argparse
import os
import sys
import tempfile
from datetime import UTC, datetime
from pathlib import Path

from lineage_agent.base.shapes import need_number
from lineage_agent.base.web import Url
from lineage_agent.errors import AgentError
from lineage_agent.graph.catalog import Catalog
from lineage_agent.graph.report.build import build
from lineage_agent.graph.report.period import Period
from lineage_agent.report import monitor_summary


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--output", required=True, type=Path, metavar="FILE", help="the page, which only its owner can read")
    add("--url", default="http://127.0.0.1:5000", help="Marquez's API (default: %(default)s)")
    add("--token-file", type=Path, metavar="FILE", help="a bearer token that may read")
    add("--allow-http", action="store_true", help="send a token or login over plain HTTP, beyond loopback")
    add("--ca-cert", type=Path, metavar="FILE", help="PEM certificates to trust beside the system's")
    add("--days", type=int, default=7, help="days of UTC, today included (default: %(default)s)")
    add("--stale-hours", type=int, default=48, help="without a write, a dataset is stale after (default: %(default)s)")
    add("--environment", metavar="NAME", help="for the heading")


def run(args: argparse.Namespace) -> int:
    need_number("--days", args.days, 1, 31, whole=True)
    need_number("--stale-hours", args.stale_hours, 1, 100_000, whole=True)
    output: Path = args.output
    if (output.exists() and not output.is_file()) or not os.access(output.parent, os.W_OK):
        raise AgentError(f"Cannot write {output}. Give --output a file in a folder that this user can write.")
    url = Url.parse(args.url, "--url")
    if url.is_exposed and (args.token_file or url.basic_auth) and not args.allow_http:
        raise AgentError(f"The login would go to {url.host} unencrypted. Use an https URL, or add --allow-http.")
    catalog = Catalog(args.url, token_file=args.token_file, ca_cert=args.ca_cert)
    period = Period(datetime.now(UTC), args.days)
    report = build(catalog, period, args.stale_hours, args.environment, [monitor_summary(period)])
    with tempfile.TemporaryDirectory(dir=output.parent, prefix=".") as private:
        partial = Path(private, "page")
        partial.touch(0o600)
        partial.write_text(report["page"], "utf-8")
        partial.replace(output)
    for gap in report["gaps"]:
        print("Missing: " + "".join(filter(str.isprintable, gap)), file=sys.stderr)
    print(f"Wrote {output}. Datasets: {report['datasets']:,}, jobs: {report['jobs']:,}, checks: {report['checks']:,}.")
    return 0
