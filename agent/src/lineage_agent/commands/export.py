"""Serve the metrics of PostgreSQL, Marquez and the monitor for Prometheus. A service runs this."""

import argparse
import logging
from collections.abc import Callable
from functools import partial
from pathlib import Path
from wsgiref.types import WSGIEnvironment

from lineage_agent.base.shapes import read_json
from lineage_agent.base.web import Client, Url
from lineage_agent.commands._options import add_listen_option
from lineage_agent.delivery.relay import metrics, sockets
from lineage_agent.delivery.relay.routes import Answer, RefusedError, Routes, Table
from lineage_agent.delivery.relay.server import Server
from lineage_agent.errors import AgentError
from lineage_agent.monitoring.metrics.postgresql import Postgresql
from lineage_agent.monitoring.monitor import board
from lineage_agent.monitoring.monitor.config import load


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--config", required=True, type=Path, metavar="FILE", help="the settings that the play wrote")
    add_listen_option(parser)


def run(args: argparse.Namespace) -> int:
    logging.basicConfig(level=logging.INFO, format="%(levelname)s %(message)s")
    config = read_json(args.config)
    sources: dict[str, Callable[[], Answer]] = {
        f"/postgresql/{name}": partial(metrics.answer, Postgresql(access))
        for name, access in config["databases"].items()
    }
    if config["marquez"]:  # whose firewall admits root
        marquez = Client(Url.parse(f"{config['marquez']}/metrics", "marquez"), timeout=10)
        sources["/marquez"] = lambda: Answer(*marquez.request("GET"), metrics.CONTENT_TYPE)
    if config["monitor"]:
        sources["/monitor"] = lambda: metrics.answer(board.metrics(load(Path(config["monitor"]))))
    routes: Table = {path: ("GET", partial(_answer, source)) for path, source in sources.items()}
    Server(Routes(routes), sockets.given_or_passed(args.listen), threads=8).run_as_service()
    return 0


def _answer(source: Callable[[], Answer], _: WSGIEnvironment) -> Answer:
    try:
        return source()
    except AgentError as error:
        raise RefusedError(503, str(error)) from None
