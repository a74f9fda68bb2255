"""Take events over HTTP and write them to a spool, even while its relay is down. A service runs this."""

import argparse
import logging
import signal
from functools import partial
from pathlib import Path

from lineage_agent.base.web import LINEAGE_PATH
from lineage_agent.delivery.relay import sockets
from lineage_agent.delivery.relay.routes import Routes, take_event
from lineage_agent.delivery.relay.server import Server
from lineage_agent.errors import AgentError

log = logging.getLogger(__name__)

# Below the 10 s for which an engine waits, since new connections wait meanwhile.
_STOP_SECONDS = 3.0


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--spool", required=True, type=Path, metavar="DIR", help="the spool's folder")
    listen = "the address. There is no login, so keep it on loopback (default: the socket that systemd passes)"
    parser.add_argument("--listen", type=sockets.address, metavar="HOST:PORT", help=listen)


def run(args: argparse.Namespace) -> int:
    logging.basicConfig(level=logging.INFO, format="%(levelname)s %(message)s")
    if not args.spool.is_dir():
        raise AgentError(f"The spool {args.spool} is no folder. Give --spool that of a relay.")
    listeners = sockets.listen([args.listen])[0] if args.listen else list(sockets.from_systemd().values())
    if not listeners:
        raise AgentError("systemd passed no socket. Start the unit's .socket, or give --listen.")
    server = Server(Routes({LINEAGE_PATH: ("POST", partial(take_event, args.spool))}), listeners)
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: server.stop(_STOP_SECONDS))
    log.info("Listening on %s:%d for the spool %s", *listeners[0].getsockname()[:2], args.spool)
    sockets.announce([], [])
    server.run()
    return 0
