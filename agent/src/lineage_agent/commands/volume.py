"""Check a table's row count against the trailing average."""

import argparse

from lineage_agent.checks import Volume
from lineage_agent.commands._checks import add_baseline_options, add_table_options, add_timezone_option, run_one


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_table_options(parser)
    add = parser.add_argument
    add("--column", help="compare windows of this time column (default: the whole table, with earlier runs)")
    add("--tolerance-percent", type=float, metavar="N", help=f"up or down (default: {Volume.tolerance_percent})")
    add("--periods", type=int, metavar="N", help=f"windows or runs in the average (default: {Volume.periods})")
    add("--min-periods", type=int, metavar="N", help=f"fewer give unknown (default: {Volume.min_periods})")
    add("--window-minutes", type=int, metavar="N", help=f"with --column (default: {Volume.window_minutes})")
    add_timezone_option(parser)
    add_baseline_options(parser)


def run(args: argparse.Namespace) -> int:
    return run_one(Volume, args)
