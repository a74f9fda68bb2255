"""Check a column's share of NULLs, and that of its commonest value."""

import argparse

from lineage_agent.checks import Distribution
from lineage_agent.commands._checks import add_table_options, run_one


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_table_options(parser)
    add = parser.add_argument
    add("--column", required=True, help="a column of any type")
    add("--max-null-percent", type=float, metavar="N", help=f"of all rows (default: {Distribution.max_null_percent})")
    add("--max-top-percent", type=float, metavar="N", help="of the rows that are not NULL (default: no limit)")


def run(args: argparse.Namespace) -> int:
    return run_one(Distribution, args)
