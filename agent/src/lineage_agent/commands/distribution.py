"""Check how many of a column's values are NULL, and how many are its commonest value."""

import argparse

from lineage_agent.checks import Distribution
from lineage_agent.commands._checks import add_table_options, run_one


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_table_options(parser)
    add = parser.add_argument
    add("--column", required=True, help="a column of any type")
    nulls = f"the greatest share of NULLs among all rows (default: {Distribution.max_null_percent})"
    add("--max-null-percent", type=float, metavar="N", help=nulls)
    top = "the greatest share of any one value among the rows that are not NULL (default: no limit)"
    add("--max-top-percent", type=float, metavar="N", help=top)


def run(args: argparse.Namespace) -> int:
    return run_one(Distribution, args)
