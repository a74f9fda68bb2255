"""Deliver one spool to one backend, and take events over HTTP."""

import argparse
import logging
import math
from pathlib import Path

from lineage_agent.base.endpoint import LINEAGE_PATH, Endpoint
from lineage_agent.base.web import is_loopback
from lineage_agent.delivery.relay import sockets
from lineage_agent.delivery.relay.backend import Backend
from lineage_agent.delivery.relay.limits import Limits
from lineage_agent.delivery.relay.renaming import Renamer
from lineage_agent.delivery.relay.rewrite import REPAIRS, Rewriter
from lineage_agent.delivery.relay.service import Relay
from lineage_agent.delivery.relay.state import State
from lineage_agent.delivery.spool.delivered import DEFAULT_DAYS, LEAST_DAYS
from lineage_agent.errors import AgentError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--spool", required=True, type=Path, metavar="DIR", help="the folder that producers write to")
    listen = "any number of times; keep it on loopback: it has no login"
    add("--listen", default=[], action="append", type=sockets.address, metavar="HOST:PORT", help=listen)
    add("--url", required=True, help="the backend; the endpoint is added unless the URL ends in it")
    add("--endpoint", default=LINEAGE_PATH, metavar="PATH", help=f"where events are posted (default: {LINEAGE_PATH})")
    add("--allow-http", action="store_true", help="send a token or login to another host without TLS")
    add("--name", help="the connection's name in status and metrics (default: the spool folder's)")
    add("--backend", choices=list(REPAIRS), default="marquez", help="generic gets no repairs (default: marquez)")
    add("--token-file", type=Path, metavar="FILE", help="a bearer token, read again after a 401 or 403")
    add("--ca-cert", type=Path, metavar="FILE", help="PEM certificates to trust beside the system's")
    add("--aliases", type=Path, metavar="FILE", help="dataset aliases, as a JSON list of from and to")
    add("--timeout", type=_seconds, default=30.0, metavar="SECONDS", help="the wait for an answer (default: 30)")
    add("--max-bytes", type=_size, metavar="N", help="the backlog's limit (default: it follows the disk)")
    add("--keep-days", type=_days, default=DEFAULT_DAYS, metavar="N", help="for delivered events (default: 14)")
    add("--keep-bytes", type=_size, metavar="N", help="their limit (default: a tenth of the disk)")


def run(args: argparse.Namespace) -> int:
    logging.basicConfig(level=logging.INFO, format="%(levelname)s %(message)s")
    endpoint = Endpoint.parse(args.url, path=args.endpoint)
    exposed = endpoint.scheme == "http" and not is_loopback(endpoint.host)
    if exposed and (args.token_file or endpoint.basic_auth) and not args.allow_http:
        raise AgentError(
            f"The token or login would go to {endpoint.host} unencrypted. Use an https URL, or add --allow-http."
        )
    backend = Backend(endpoint, args.timeout, args.token_file, args.ca_cert)
    state = State(args.spool, args.name or args.spool.absolute().name, endpoint.public_url)
    edits = [Renamer.load(args.aliases)] if args.aliases else []
    limits = Limits(args.max_bytes, args.keep_days, args.keep_bytes)
    return Relay(state, backend, Rewriter(edits, REPAIRS[args.backend]), limits).serve(args.listen)


def _days(value: str) -> int:
    if not value.isdecimal() or not LEAST_DAYS <= int(value) <= 36500:
        raise argparse.ArgumentTypeError(f"{value!r} is no number of days from {LEAST_DAYS} to 36500")
    return int(value)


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
