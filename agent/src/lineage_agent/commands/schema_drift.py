"""Check that a table's columns match its baseline, which the first run records."""

import argparse

from lineage_agent.checks import SchemaDrift
from lineage_agent.commands._checks import add_baseline_options, add_table_options, run_one


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_table_options(parser)
    add_baseline_options(parser)


def run(args: argparse.Namespace) -> int:
    return run_one(SchemaDrift, args)
