"""Show who carries each declared tag and by which path, the broken rules, and declared names that are unclear."""

import argparse
import json
import sys

from lineage_agent.base.terminal import printable
from lineage_agent.commands._graph import add_graph_options, chosen_graph
from lineage_agent.graph.questions.answers import named
from lineage_agent.graph.questions.names import resolve
from lineage_agent.graph.questions.view import View
from lineage_agent.graph.tags.declarations import load
from lineage_agent.graph.tags.tagging import Carried, Tagging


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Exits with 1 if a rule is broken or may be, or if a declared name fits nothing or several."
    parser.add_argument("name", metavar="NAME", nargs="?", help="only this dataset, with its columns, or this column")
    parser.add_argument("--json", action="store_true", help="print the answer as JSON")
    add_graph_options(parser)


def run(args: argparse.Namespace) -> int:
    declared = load()
    with chosen_graph(args) as graph:
        for warning in graph.update_if_possible():
            print(f"lineage-agent: {warning}", file=sys.stderr)
        with graph.db.reading():
            tagging = Tagging(View(graph.db), declared)
            carried = tagging.carried() if args.name is None else tagging.within(resolve(tagging.view, args.name))
            chosen = set(carried)
            broken = [one for one in tagging.violations() if one.carried in chosen]
            unclear = tagging.unclear() if args.name is None else []
    carried.sort(key=lambda one: (one.tag, one.node.full_name))
    if args.json:
        violations = [_as_json(one.carried) | {"forbidden_in": one.rule} for one in broken]
        print(json.dumps({"tags": [*map(_as_json, carried)], "violations": violations, "unclear": unclear}))
    else:
        lines = [*map(_line, carried)] or ["No tags." if declared else "No tags: lineage_datasets declares nothing."]
        lines += [f"Broken: {one.message}" for one in broken] + [f"Unclear: {sentence}" for sentence in unclear]
        print("\n".join(map(printable, lines)))
    return int(bool(broken or unclear))


def _as_json(one: Carried) -> dict[str, object]:
    return named(one.node) | one.as_json()


def _line(one: Carried) -> str:
    return f"{one.label}  {one.node.name}  ({' -> '.join(one.path[:-1]) if one.hop else 'declared'})"
