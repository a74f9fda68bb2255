"""Write one HTML page with the lineage graph and recent runs, volumes, freshness, schema changes and health."""

import argparse
import os
import socket
import sys
from datetime import UTC, datetime
from pathlib import Path

from lineage_agent.base import files
from lineage_agent.base.on_demand import SYSTEMD_SOCKET
from lineage_agent.base.shapes import need_number
from lineage_agent.base.terminal import printable
from lineage_agent.commands._graph import add_graph_options, chosen_graph
from lineage_agent.errors import AgentError
from lineage_agent.graph.report.period import Period
from lineage_agent.report import build, monitor_summary, serve_gateway


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    target = parser.add_mutually_exclusive_group(required=True)
    target.add_argument("--output", type=Path, metavar="FILE", help="the page to write, readable only by you")
    target.add_argument("--serve", action="store_true", help="make the page for the gateway, as a service")
    add_graph_options(parser)
    add("--days", type=int, default=7, metavar="N", help="the last N days of UTC to cover (default: %(default)s)")
    stale = "a dataset is stale after this long without a write (default: %(default)s)"
    add("--stale-hours", type=int, default=48, metavar="N", help=stale)
    add("--environment", metavar="NAME", help="a name for the page's heading")


def run(args: argparse.Namespace) -> int:
    if args.serve:
        serve_gateway(socket.socket(fileno=SYSTEMD_SOCKET))
        return 0
    need_number("--days", args.days, 1, 31, whole=True)
    need_number("--stale-hours", args.stale_hours, 1, 100_000, whole=True)
    output: Path = args.output
    if (output.exists() and not output.is_file()) or not os.access(output.parent, os.W_OK):
        raise AgentError(f"Cannot write {output}. Give --output a file in a folder that this user can write.")
    period = Period(datetime.now(UTC), args.days)
    with chosen_graph(args) as graph:
        report = build(graph, period, args.stale_hours, args.environment, [monitor_summary(period)])
    files.write(output, report["page"].encode())
    for gap in report["gaps"]:
        print(printable(f"Missing: {gap}"), file=sys.stderr)
    print(f"Wrote {output}. Datasets: {report['datasets']:,}, jobs: {report['jobs']:,}, checks: {report['checks']:,}.")
    return 0
