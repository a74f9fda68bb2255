"""Retry the events that the backend refused or, with --since, send delivered events again."""

import argparse
import re
import sys
import time
from datetime import datetime
from pathlib import Path

from lineage_agent.commands._options import add_spool_option, chosen_spools
from lineage_agent.delivery.spool import delivered, resend
from lineage_agent.delivery.spool.dead_letters import replay
from lineage_agent.delivery.spool.layout import Spool
from lineage_agent.delivery.spool.status import explain
from lineage_agent.delivery.spool.survey import timestamp
from lineage_agent.errors import AgentError

_UNITS = {"m": 60, "h": 3600, "d": delivered.DAY}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_spool_option(parser)
    since = "send what was delivered since then: 2026-03-02T14:00Z, a local time, or an age such as 90m, 6h or 2d"
    parser.add_argument("--since", type=_time, metavar="TIME", help=since)
    source = "with --since: send the events of this other connection, which may be retired"
    parser.add_argument("--from", dest="source", type=_connection, metavar="CONNECTION", help=source)


def run(args: argparse.Namespace) -> int:
    status = 0
    for path in _targets(args):
        try:
            with Spool(path) as spool:
                spool.read_ledger()  # Refuses another version of the format.
                done = _put_back(spool) if args.since is None else _ask(spool, path, args.since, args.source)
        except (OSError, AgentError) as error:
            print(f"lineage-agent: cannot replay {path}: {explain(error)}", file=sys.stderr)
            status = 1
        else:
            print(f"{path}: {done}")
    return status


def _targets(args: argparse.Namespace) -> list[Path]:
    if args.source and args.since is None:
        raise AgentError("--from needs --since, which says how far back to go.")
    paths = chosen_spools(args)
    if args.source and not args.spool:
        paths = [path for path in paths if path.name != args.source] or paths
        if len(paths) > 1:
            raise AgentError(f"Say with --spool who is to get these events: {', '.join(map(str, paths))}.")
    return paths


def _put_back(spool: Spool) -> str:
    count = replay(spool)
    return f"put back {count} event{'' if count == 1 else 's'}"


def _ask(spool: Spool, path: Path, since: int, source: str | None) -> str:
    if not (sources := resend.sources(path, source)):
        raise AgentError(f"there is no other spool named {source} beside it, nor in {resend.RETIRED}")
    with Spool(sources[-1]) as kept:
        gap = delivered.gap_until(kept)
    resend.ask(spool, since, source)
    missing = f". Those up to {timestamp(gap)} are no longer kept" if gap > since else ""
    return f"the relay will send the events since {timestamp(since)} again{missing}"


def _time(value: str) -> int:
    try:
        if age := re.fullmatch(r"([0-9]{1,9})([mhd])", value):
            seconds = time.time() - int(age[1]) * _UNITS[age[2]]
        else:
            seconds = datetime.fromisoformat(value).timestamp()
    except (ValueError, OverflowError):
        raise argparse.ArgumentTypeError(f"{value!r} is no time; write it like 2026-03-02T14:00Z or 6h") from None
    if seconds > time.time():
        raise argparse.ArgumentTypeError(f"{value!r} is in the future; without a zone it is this host's local time")
    return max(0, int(seconds))


def _connection(value: str) -> str:
    if not resend.CONNECTION.fullmatch(value):
        raise argparse.ArgumentTypeError(f"{value!r} is no connection's name; write it like marquez")
    return value
