"""Run the table checks that a JSON file lists."""

import argparse
import json

from lineage_agent.checks import load_suite
from lineage_agent.commands._checks import add_report_options, reporter, worst


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--config", required=True, metavar="FILE", help="the checks and their databases")
    add("--accept", action="append", default=[], metavar="NAME", help="renew that check's baseline; may be repeated")
    add_report_options(parser)


def run(args: argparse.Namespace) -> int:
    suite, conclude = load_suite(args.config), reporter(args)
    results = suite.run(accept=args.accept)
    if args.json:
        print(json.dumps({"status": worst(results), "results": [result.to_dict() for result in results]}))
    else:
        print(*results, sep="\n")
    return conclude(results)
