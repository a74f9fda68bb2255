"""What the commands that ask the graph share."""

import argparse
import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, date, datetime, time

from lineage_agent.commands._graph import add_graph_options, chosen_graph
from lineage_agent.graph.model import END_OF_TIME, micros
from lineage_agent.graph.questions import drawing
from lineage_agent.graph.questions.answers import Question, ask
from lineage_agent.graph.questions.names import resolve
from lineage_agent.graph.questions.view import View


def add_question_options(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Exits with 2, and lists the candidates, if NAME is unknown or fits several."
    parser.add_argument("name", metavar="NAME", help="db.schema.table or db.schema.table.column, or a unique ending")
    meaning = "answer for the graph as it was then, such as 2026-03-01T06:00 (UTC without a zone; a date is its end)"
    parser.add_argument("--at", type=_moment, default=END_OF_TIME, metavar="TIME", help=meaning)
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="print the answer as JSON")
    form.add_argument("--mermaid", action="store_true", help="print the answer as a Mermaid diagram")
    add_graph_options(parser)


@contextmanager
def chosen_view(args: argparse.Namespace) -> Iterator[View]:
    with chosen_graph(args) as graph:
        for warning in graph.update_if_possible():
            print(f"lineage-agent: {warning}", file=sys.stderr)
        with graph.db.reading():
            yield View(graph.db, args.at)


def follow(question: Question, args: argparse.Namespace) -> int:
    with chosen_view(args) as view:
        answer = ask(view, question, resolve(view, args.name))
        draw = drawing.mermaid if args.mermaid else drawing.tree
        print(json.dumps(answer.as_json()) if args.json else "\n".join(draw(answer)))
    return 0


def _moment(text: str) -> int:
    try:
        is_date = len(text) <= len("2026-03-01")
        moment = datetime.combine(date.fromisoformat(text), time.max) if is_date else datetime.fromisoformat(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is no time. Write it like 2026-03-01T06:00") from None
    return micros(moment if moment.tzinfo else moment.replace(tzinfo=UTC))
