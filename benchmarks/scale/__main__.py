"""Measures our readers at a million events and the relay under load, on a real Marquez, as ratios in one run.

Each Marquez that is needed and not given is started with Docker. The exit status is 1 if a target is missed.
"""

import argparse
import sys
from contextlib import AbstractContextManager, ExitStack, nullcontext
from functools import cache

import psycopg
import requests

from benchmarks.scale import containers, impact, readers, relay
from benchmarks.scale.fill import fill
from benchmarks.scale.marquez import Marquez
from benchmarks.scale.table import Row, markdown
from lineage_agent.errors import AgentError
from sandbox.common import SandboxError, say

ROWS = [*readers.ROWS, "impact", *relay.ROWS]


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.scale", description=__doc__)
    add = parser.add_argument
    add("rows", nargs="*", metavar="ROW", help=f"the rows to measure, of {', '.join(ROWS)} (default: all)")
    for role, events in readers.EVENTS.items():
        meaning = f"a Marquez to fill with {events:,} events, or filled before, and its database's URI with a superuser"
        add(f"--{role}", nargs=2, metavar=("URL", "DATABASE"), help=meaning)
    meaning = "an empty Marquez for impact and the relay's rows, which leave test events in it"
    add("--scratch", nargs=2, metavar=("URL", "DATABASE"), help=meaning)
    add("--keep", action="store_true", help="stop the filled containers but keep them, for the next run to use")
    options = parser.parse_args()
    if unknown := [name for name in options.rows if name not in ROWS]:
        parser.error(f"there is no row {unknown[0]}. The rows are {', '.join(ROWS)}.")
    return options


def _marquez(options: argparse.Namespace, role: str, keep: bool) -> AbstractContextManager[Marquez]:
    if given := getattr(options, role):
        return nullcontext(Marquez(given[0].rstrip("/"), given[1]))
    return containers.started(role, keep)


def measure(options: argparse.Namespace, rows: list[Row]) -> None:
    """The rows that need no history go first, before the fill leaves PostgreSQL anything to do in the background."""
    wanted = options.rows or ROWS
    with ExitStack() as stack:

        @cache
        def scratch() -> Marquez:
            return stack.enter_context(_marquez(options, "scratch", keep=False))

        if "impact" in wanted:
            say("measuring impact")
            rows.append(impact.row(scratch()))
        for name in filter(wanted.__contains__, relay.ROWS):
            say(f"measuring {name}")
            rows.append(relay.ROWS[name](lambda: scratch().url))

    names = [name for name in readers.ROWS if name in wanted]
    with ExitStack() as stack:
        filled = {role: stack.enter_context(_marquez(options, role, options.keep)) for role in readers.roles(names)}
        fill([(marquez, readers.EVENTS[role]) for role, marquez in filled.items()])
        for name in names:
            say(f"measuring {name}")
            rows += readers.ROWS[name](filled)


def main() -> int:
    options = arguments()
    rows: list[Row] = []
    try:
        measure(options, rows)
    except (AgentError, SandboxError, psycopg.Error, requests.RequestException) as error:
        print(error, file=sys.stderr)
        return 2
    finally:
        if rows:
            print(markdown(rows))
    return 0 if all(row.met for row in rows) else 1


if __name__ == "__main__":
    sys.exit(main())
