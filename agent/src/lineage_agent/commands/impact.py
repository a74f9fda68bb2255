"""Show all that is downstream of a dataset or a column: what breaks if it changes."""

import argparse

from lineage_agent.commands._questions import add_question_options, follow


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_question_options(parser)


def run(args: argparse.Namespace) -> int:
    return follow("impact", args)
