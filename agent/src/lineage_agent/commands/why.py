"""Show why a dataset is stale or wrong: a failed or late job, a failed check or a changed schema upstream."""

import argparse

from lineage_agent.commands._questions import add_question_options, print_answer


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_question_options(parser, "why")


def run(args: argparse.Namespace) -> int:
    return print_answer(args)
