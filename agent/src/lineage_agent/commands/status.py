"""Show each spool's waiting events and faults. Exits with 1 when a spool needs attention."""

import argparse
import json
from collections.abc import Iterator

from lineage_agent.base.events import Json
from lineage_agent.base.terminal import printable
from lineage_agent.commands._options import add_spool_option, chosen_spools
from lineage_agent.delivery.spool.status import inspect


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_spool_option(parser)
    parser.add_argument("--json", action="store_true", help="print all figures as JSON")


def run(args: argparse.Namespace) -> int:
    statuses = [inspect(path) for path in chosen_spools(args)]
    if args.json:
        print(json.dumps({"spools": statuses}, indent=2))
    else:
        for status in statuses:
            for line in _describe(status):
                # Producers can write to the spool, and must not get to steer root's terminal.
                print(printable(line))
    return int(any(status["problems"] for status in statuses))


def _describe(status: Json) -> Iterator[str]:
    yield f"{status['name']}: {'needs attention' if status['problems'] else 'ok'}"
    if "backlog" in status:
        yield f"  {status['spool']} -> {status['url'] or 'no relay has run yet'}"
        age = f" (oldest {status['oldest_age_seconds']:.0f} s)" if status["backlog"] else ""
        yield (
            f"  waiting {status['backlog']}{age}, delivered {status['delivered']}, repaired {status['repaired']}, "
            f"set aside {status['set_aside']}, dropped {status['dropped']}"
        )
        if status["catching_up"]:
            yield "  The relay is catching up."
        if status["resend_pending"]:
            yield "  Delivered events are being sent again. New ones follow them."
    for problem in status["problems"]:
        yield f"  ! {problem}"
    for note in status.get("set_aside_events", ()):
        yield f"    {note['file']} {note.get('job') or '-'}: {note.get('reason') or 'no reason was recorded'}"
