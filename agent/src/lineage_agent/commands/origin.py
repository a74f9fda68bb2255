"""Show all that is upstream of a dataset or a column: where it comes from."""

import argparse

from lineage_agent.commands._questions import add_question_options, print_answer


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_question_options(parser, "origin")


def run(args: argparse.Namespace) -> int:
    return print_answer(args)
