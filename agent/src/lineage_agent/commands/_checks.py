"""What the commands that run checks share: options, output, alerts and the exit status."""

import argparse
import dataclasses
import json
import logging
from collections.abc import Callable

from lineage_agent.alerts import Alerter, load_alert_config
from lineage_agent.base.shapes import need_text
from lineage_agent.checks import Check, Result, Status, UrlFile, run_check
from lineage_agent.errors import AgentError
from lineage_agent.monitoring.alerts.conditions import SEVERITIES
from lineage_agent.monitoring.checks.result import CODES
from lineage_agent.monitoring.checks.runner import need_public

MONITOR_EXITS = "Exits with 0 if all is well, 1 if a check fails, 2 if a result is unknown, and 3 if the monitor fails."
_MONITOR_FAILED = 3


def add_table_options(parser: argparse.ArgumentParser) -> None:
    database = parser.add_mutually_exclusive_group(required=True)
    database.add_argument("--db", help="a DuckDB file, or a PostgreSQL URL without a password; or give --url-file")
    database.add_argument("--url-file", metavar="FILE", help="a file that holds a PostgreSQL URL, with any password")
    add = parser.add_argument
    add("--table", required=True, help="a table or view, such as orders or raw.orders")
    add("--schema", help="the table's schema (default: PostgreSQL's search path, or DuckDB's main)")
    add("--name", help="the check's name in output and alerts (default: its kind, table and column)")
    add("--severity", choices=SEVERITIES, help=f"the severity of alerts (default: {Check.severity})")
    add("--timeout-seconds", type=float, metavar="N", help=f"each query's limit (default: {Check.timeout_seconds})")
    add_report_options(parser)


def add_report_options(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Exits with 0 if all is well, 1 if a check fails, and 2 if its result is unknown."
    parser.add_argument("--json", action="store_true", help="print the results as JSON")
    parser.add_argument("--alerts", metavar="CONFIG", help="send alerts to the channels in this JSON file")
    parser.add_argument("--dag", help="a DAG's id, to be named in alerts")


def add_timezone_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--timezone", metavar="ZONE", help="the zone of times without one (default: the database's)")


def add_baseline_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    folder = "where baselines are kept (default: $LINEAGE_STATE_DIR, or ~/.local/state/lineage-agent)"
    add("--state-dir", metavar="DIR", help=folder)
    add("--accept", action="store_true", help="make the table as it is now the new baseline")


def run_one(shape: type[Check], args: argparse.Namespace) -> int:
    options = vars(args)
    given = {field.name: options[field.name] for field in dataclasses.fields(shape)}
    check = shape(**{name: value for name, value in given.items() if value is not None})
    if args.db is not None:
        need_public(args.db)
    db = args.db or UrlFile(args.url_file)
    conclude = reporter(args)
    result = run_check(check, db, state_dir=options.get("state_dir"), accept=options.get("accept", False))
    print(json.dumps(result.to_dict()) if args.json else result)
    return conclude([result])


def reporter(args: argparse.Namespace) -> Callable[[list[Result]], int]:
    """Reads the alerts' file before any check runs. The function sends the alerts and gives the exit status."""
    logging.basicConfig(format="lineage-agent: %(message)s")
    need_text("dag", args.dag, optional=True)
    alerter = None if args.alerts is None else Alerter(load_alert_config(args.alerts))

    def conclude(results: list[Result]) -> int:
        failures = alerter.report(*(result.condition(args.dag) for result in results)) if alerter else []
        return CODES[worst(results)] or (2 if failures else 0)

    return conclude


def run_monitor(work: Callable[[], tuple[list[Result], list[str]]], as_json: bool) -> int:
    """`work` gives results and failures. The units take 1 and 2 for success, so no crash may end with those."""
    logging.basicConfig(format="lineage-agent: %(message)s", level=logging.INFO)
    try:
        results, failures = work()
    except Exception as error:
        logging.error("%s", error, exc_info=not isinstance(error, AgentError))
        return _MONITOR_FAILED
    if results:
        show(results, as_json)
    return _MONITOR_FAILED if failures else CODES[worst(results)] if results else 0


def show(results: list[Result], as_json: bool) -> None:
    if as_json:
        print(json.dumps({"status": worst(results), "results": [result.to_dict() for result in results]}))
    else:
        print(*results, sep="\n")


def worst(results: list[Result]) -> Status:
    return max((result.status for result in results), key=[Status.OK, Status.UNKNOWN, Status.BREACH].index)
