"""Bring the graph up to date with Marquez now, and say what it holds."""

import argparse
import sys

from lineage_agent.commands._graph import add_graph_options, chosen_graph


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--rebuild", action="store_true", help="throw the graph away first")
    add_graph_options(parser)


def run(args: argparse.Namespace) -> int:
    with chosen_graph(args) as graph:
        if args.rebuild:
            graph.db.discard()
        gaps = graph.update(since=0).gaps
        with graph.db.reading():
            sizes = graph.sizes()
    for gap in gaps:
        print(gap, file=sys.stderr)
    print("The graph has {jobs:,} jobs, {datasets:,} datasets and {runs:,} runs.".format_map(sizes))
    return 0
