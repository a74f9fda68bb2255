"""What the commands that ask the graph share."""

import argparse
import json
import sys

from lineage_agent.commands._graph import add_graph_options, chosen_graph
from lineage_agent.question import respond


def add_question_options(parser: argparse.ArgumentParser, question: str) -> None:
    parser.epilog = "Exits with 2, and lists the candidates, if NAME is unknown or fits several."
    parser.set_defaults(question=question)
    parser.add_argument("name", metavar="NAME", help="db.schema.table or db.schema.table.column, or a unique ending")
    meaning = "answer for the graph as it was then, such as 2026-03-01T06:00 (UTC without a zone; a date is its end)"
    parser.add_argument("--at", metavar="TIME", help=meaning)
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="print the answer as JSON")
    form.add_argument("--mermaid", action="store_true", help="print the answer as a Mermaid diagram")
    add_graph_options(parser)


def print_answer(args: argparse.Namespace) -> int:
    with chosen_graph(args) as graph:
        found = respond(graph, args.question, args.name, args.at)
    for warning in found.warnings:
        print(f"lineage-agent: {warning}", file=sys.stderr)
    print(json.dumps(found.answer) if args.json else "\n".join(found.mermaid if args.mermaid else found.tree))
    return 0
