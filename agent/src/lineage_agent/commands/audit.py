"""Compare Airflow's runs with Marquez, and show how much of their lineage is there."""

import argparse
import json
from dataclasses import replace

from lineage_agent.commands._options import add_config_option, number
from lineage_agent.errors import AgentError
from lineage_agent.monitoring.audit import auditor, report
from lineage_agent.monitoring.monitor import config, lineage, runs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Exits with 0 if all is well, 1 if a run is missing or stuck, and 2 if no audit can be made."
    add = parser.add_argument
    add("--hours", type=number(int, "hours", 1, 744), metavar="N", help="the period (default: lineage_audit_hours)")
    add("--accept", action="store_true", help="give up the runs that are lost: from now on, only later ones count")
    add("--json", action="store_true", help="print the result as JSON")
    add_config_option(parser, "monitor")


def run(args: argparse.Namespace) -> int:
    # A host without the monitor has no settings, and verify.yml audits it all the same.
    if args.accept:
        audit = config.load(args.config).audit if args.config.exists() else None
        auditor.accept((audit or {}).get("state", auditor.Settings.state))
        print("The audit now leaves out every run that has begun so far.")
        return 0
    settings = config.load(args.config)
    if not (settings.audit and settings.marquez):
        raise AgentError(
            f"{settings.host} makes no audit. It runs on the first scheduler, if Airflow sends to a Marquez that can "
            "be read and lineage_audit_hours is not 0."
        )
    if args.hours:
        settings = replace(settings, audit=settings.audit | {"hours": args.hours})
    with lineage.graph(settings) as graph:
        found = runs.auditor(settings, graph).audit()
    print(json.dumps(found) if args.json else "\n".join(filter(None, [*report.lines(found), found["problem"]])))
    return 1 if found["problem"] else 0
