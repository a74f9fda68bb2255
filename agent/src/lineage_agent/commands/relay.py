"""Deliver one spool to one backend, and take events over HTTP."""

import argparse
import logging
import math
from pathlib import Path

from lineage_agent.relay.backend import Backend
from lineage_agent.relay.endpoint import Endpoint
from lineage_agent.relay.renaming import Renamer
from lineage_agent.relay.rewrite import REPAIRS, Rewriter
from lineage_agent.relay.service import Relay
from lineage_agent.relay.state import State
from lineage_agent.spool.ledger import DEFAULT_MAX_BYTES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--spool", required=True, type=Path, metavar="DIR", help="the folder that producers write to")
    listen = "any number of times; keep it on loopback: it has no login"
    add("--listen", required=True, action="append", type=_address, metavar="HOST:PORT", help=listen)
    add("--url", required=True, help="the backend; /api/v1/lineage is added unless the URL ends in it")
    add("--name", help="the connection's name in status and metrics (default: the spool folder's)")
    add("--backend", choices=list(REPAIRS), default="marquez", help="generic gets no repairs (default: marquez)")
    add("--token-file", type=Path, metavar="FILE", help="a bearer token, read again after a 401 or 403")
    add("--ca-cert", type=Path, metavar="FILE", help="PEM certificates to trust beside the system's")
    add("--aliases", type=Path, metavar="FILE", help="dataset aliases, as a JSON list of from and to")
    add("--timeout", type=_seconds, default=30.0, metavar="SECONDS", help="the wait for an answer (default: 30)")
    add("--max-bytes", type=_size, default=DEFAULT_MAX_BYTES, metavar="N", help="the backlog's limit (default: 1 GiB)")


def run(args: argparse.Namespace) -> int:
    logging.basicConfig(level=logging.INFO, format="%(levelname)s %(message)s")
    # It warns whenever a request waits for a thread, which any burst causes.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    endpoint = Endpoint.parse(args.url)
    backend = Backend(endpoint, args.timeout, args.token_file, args.ca_cert)
    state = State(args.spool, args.name or args.spool.absolute().name, endpoint.public_url)
    edits = [Renamer.load(args.aliases)] if args.aliases else []
    return Relay(state, backend, Rewriter(edits, REPAIRS[args.backend]), args.max_bytes).serve(args.listen)


def _address(value: str) -> tuple[str, int]:
    host, _, port = value.rpartition(":")
    if not host or not port.isdecimal() or int(port) > 65535:
        raise argparse.ArgumentTypeError(f"{value!r} is no address; write it like 127.0.0.1:5050 or [::1]:5050")
    return host.strip("[]"), int(port)


def _seconds(value: str) -> float:
    try:
        seconds = float(value)
    except ValueError:
        seconds = math.nan
    if not 0 < seconds <= 3600:
        raise argparse.ArgumentTypeError(f"{value!r} is no time in seconds above 0 and up to 3600")
    return seconds


def _size(value: str) -> int:
    if not value.isdecimal() or not 4096 <= int(value) < 2**60:
        raise argparse.ArgumentTypeError(f"{value!r} is no size; write a number of bytes, at least 4096")
    return int(value)
