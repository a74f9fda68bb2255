"""Take events over HTTP and write them to a spool, even while its relay is down. A service runs this."""

import argparse
import logging
from functools import partial
from pathlib import Path

from lineage_agent.base.web import LINEAGE_PATH
from lineage_agent.commands._options import add_listen_option
from lineage_agent.delivery.relay import sockets
from lineage_agent.delivery.relay.routes import Routes, take_event
from lineage_agent.delivery.relay.server import Server
from lineage_agent.errors import AgentError

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--spool", required=True, type=Path, metavar="DIR", help="the spool's folder")
    add_listen_option(parser)


def run(args: argparse.Namespace) -> int:
    logging.basicConfig(level=logging.INFO, format="%(levelname)s %(message)s")
    if not args.spool.is_dir():
        raise AgentError(f"The spool {args.spool} is no folder. Give --spool that of a relay.")
    listeners = sockets.given_or_passed(args.listen)
    server = Server(Routes({LINEAGE_PATH: ("POST", partial(take_event, args.spool))}), listeners)
    log.info("Listening on %s:%d for the spool %s", *listeners[0].getsockname()[:2], args.spool)
    server.run_as_service()
    return 0
