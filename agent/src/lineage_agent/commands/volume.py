"""Check that a table's row count is near its recent average."""

import argparse

from lineage_agent.checks import Volume
from lineage_agent.commands._checks import add_baseline_options, add_table_options, add_timezone_option, run_one


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_table_options(parser)
    add = parser.add_argument
    add("--column", help="count the rows in time windows of this column (default: count all, and compare earlier runs)")
    change = f"the allowed change, up or down (default: {Volume.tolerance_percent})"
    add("--tolerance-percent", type=float, metavar="N", help=change)
    add("--periods", type=int, metavar="N", help=f"how many windows or runs to average (default: {Volume.periods})")
    add("--min-periods", type=int, metavar="N", help=f"with fewer, it is unknown (default: {Volume.min_periods})")
    add("--window-minutes", type=int, metavar="N", help=f"the length of a window (default: {Volume.window_minutes})")
    add_timezone_option(parser)
    add_baseline_options(parser)


def run(args: argparse.Namespace) -> int:
    return run_one(Volume, args)
