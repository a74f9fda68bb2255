"""Answer the gateway's questions about company logins and limited tokens. A service runs this."""

import argparse
import logging
import os
from functools import partial
from pathlib import Path

from lineage_agent.base.shapes import read_json
from lineage_agent.base.web import Client, Endpoint
from lineage_agent.commands._options import add_listen_option
from lineage_agent.delivery.relay import sockets
from lineage_agent.delivery.relay.routes import Routes
from lineage_agent.delivery.relay.server import Server
from lineage_agent.guard import tokens
from lineage_agent.guard.issuer import Issuer
from lineage_agent.guard.login import Login

# Each may wait for the issuer or for Marquez, and the others must not wait for those.
_THREADS = 32
_MARQUEZ_SECONDS = 290


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--config", required=True, type=Path, metavar="FILE", help="the settings that the play wrote")
    parser.add_argument("--check", action="store_true", help="only see that the issuer answers")
    add_listen_option(parser)


def run(args: argparse.Namespace) -> int:
    logging.basicConfig(level=logging.INFO, format="%(levelname)s %(message)s")
    config, routes = read_json(args.config), {}
    os.environ.update(config["proxy"])
    if given := config["login"]:
        login = Login(**given | {"issuer": Issuer(**given["issuer"])})
        routes = login.routes()
        if args.check:
            login.issuer.discover()
    if config["namespaces"]:
        marquez = Client(Endpoint.parse(config["marquez"]), _MARQUEZ_SECONDS)
        routes["/event"] = "POST", partial(tokens.pass_on, marquez, config["namespaces"])
    if not args.check:
        Server(Routes(routes), sockets.given_or_passed(args.listen), threads=_THREADS).run_as_service()
    return 0
