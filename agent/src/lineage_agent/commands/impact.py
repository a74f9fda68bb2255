"""Show all that is downstream of a dataset or a column: what breaks if it changes."""

import argparse

from lineage_agent.commands._questions import add_question_options, print_answer


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_question_options(parser, "impact")


def run(args: argparse.Namespace) -> int:
    return print_answer(args)
