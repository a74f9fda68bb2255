"""Deliver the events in one spool to one OpenLineage backend. A service runs this."""

import argparse
import logging
from pathlib import Path

from lineage_agent.base.web import LINEAGE_PATH, Endpoint
from lineage_agent.commands._options import add_login_options, need_private_login, number
from lineage_agent.delivery.relay import sockets
from lineage_agent.delivery.relay.aliases import Aliases
from lineage_agent.delivery.relay.backend import Backend
from lineage_agent.delivery.relay.limits import Limits
from lineage_agent.delivery.relay.pace import MOST_SENDERS
from lineage_agent.delivery.relay.renaming import Renamer, load_aliases
from lineage_agent.delivery.relay.rewrite import REPAIRS, Rewriter, Step
from lineage_agent.delivery.relay.service import Relay
from lineage_agent.delivery.relay.state import State
from lineage_agent.delivery.relay.trino.catalogs import Catalogs
from lineage_agent.delivery.relay.trino.edit import TrinoEdit
from lineage_agent.delivery.spool.delivered import DEFAULT_DAYS, LEAST_DAYS

_seconds = number(float, "seconds", 0.001, 3600)
_size = number(int, "bytes", 4096, 10**18)
_senders = number(int, "senders", 1, 10**18)
_days = number(int, "days", LEAST_DAYS, 36500)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--spool", required=True, type=Path, metavar="DIR", help="the folder that producers write to")
    add("--url", required=True, help="the backend's URL, with any basic login; the endpoint is added if it is missing")
    add("--endpoint", default=LINEAGE_PATH, metavar="PATH", help="where events are posted (default: %(default)s)")
    listen = "also take events and serve the status here; may be repeated. There is no login, so keep it on loopback"
    add("--listen", default=[], action="append", type=sockets.address, metavar="HOST:PORT", help=listen)
    add("--name", help="the connection's name in status and metrics (default: that of the spool's folder)")
    backend = "marquez repairs the events that Marquez cannot store, and generic does not (default: %(default)s)"
    add("--backend", choices=list(REPAIRS), default="marquez", help=backend)
    add_login_options(parser)
    add("--aliases", type=Path, metavar="FILE", help="datasets to rename, as a JSON list of objects with from and to")
    catalogs = "the databases behind Trino's catalogs, as the role trino_lineage writes them; it need not exist yet"
    add("--trino-catalogs", type=Path, metavar="FILE", help=catalogs)
    add("--timeout", type=_seconds, default=30.0, metavar="SECONDS", help="the wait for an answer (default: 30)")
    senders = "the most posts at a time; the relay finds out how many the backend takes (default: %(default)s)"
    add("--max-senders", type=_senders, default=MOST_SENDERS, metavar="N", help=senders)
    add("--max-bytes", type=_size, metavar="N", help="the backlog's size limit (default: it follows the free space)")
    keep = "how long delivered events are kept for a replay (default: %(default)s)"
    add("--keep-days", type=_days, default=DEFAULT_DAYS, metavar="N", help=keep)
    add("--keep-bytes", type=_size, metavar="N", help="the size limit of kept events (default: a tenth of the disk)")


def run(args: argparse.Namespace) -> int:
    logging.basicConfig(level=logging.INFO, format="%(levelname)s %(message)s")
    endpoint = Endpoint.parse(args.url, path=args.endpoint)
    need_private_login(endpoint, args)
    backend = Backend(endpoint, args.timeout, args.token_file, args.ca_cert)
    state = State(args.spool, args.name or args.spool.absolute().name, endpoint.public_url)
    aliases = load_aliases(args.aliases) if args.aliases else Aliases([])
    edits: list[Step] = [TrinoEdit(Catalogs(args.trino_catalogs, aliases) if args.trino_catalogs else None)]
    edits += [Renamer(aliases)] if args.aliases else []
    limits = Limits(args.max_bytes, args.keep_days, args.keep_bytes)
    return Relay(state, backend, Rewriter(edits, REPAIRS[args.backend]), limits, args.max_senders).serve(args.listen)
