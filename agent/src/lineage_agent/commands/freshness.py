"""Check that a table's newest row is no older than an SLA."""

import argparse

from lineage_agent.checks import Freshness
from lineage_agent.commands._checks import add_table_options, add_timezone_option, run_one


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_table_options(parser)
    parser.add_argument("--column", required=True, help="a column of timestamps, dates, epoch numbers or ISO text")
    parser.add_argument("--sla-minutes", required=True, type=float, metavar="N", help="how old the newest row may be")
    add_timezone_option(parser)
    parser.add_argument("--ignore-future", action="store_true", help="skip future rows, which otherwise give unknown")


def run(args: argparse.Namespace) -> int:
    return run_one(Freshness, args)
