"""Put the rules that keep the graph true into Marquez's database, and apply them to what it already holds."""

import argparse
import logging
import time
from contextlib import suppress
from dataclasses import dataclass

from lineage_agent.base import web
from lineage_agent.base.psql import Psql
from lineage_agent.base.shapes import read_config
from lineage_agent.commands._options import add_config_option
from lineage_agent.errors import AgentError
from lineage_agent.upkeep.graph_rules.install import install, repair_history

_START_SECONDS = 900


@dataclass(frozen=True)
class Config:
    admin_port: int
    psql: list[str]
    environment: dict[str, str]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_config_option(parser, "graph-rules")


def run(args: argparse.Namespace) -> int:
    logging.basicConfig(format="%(levelname)s %(message)s")
    config = read_config(args.config, Config)
    _await_migrations(config.admin_port)
    database = Psql(config.psql, config.environment)
    install(database)
    print(f"The rules are in place. Repaired {repair_history(database)} jobs and datasets that were stored before.")
    return 0


def _await_migrations(port: int) -> None:
    """Marquez answers once its tables are ready."""
    health = web.Client(web.Url.parse(f"http://127.0.0.1:{port}/healthcheck", "Marquez's admin port"), timeout=10)
    deadline = time.monotonic() + _START_SECONDS
    while time.monotonic() < deadline:
        with suppress(web.NoAnswerError):
            if health.request("GET", limit=0).status == 200:
                return
        time.sleep(1)
    raise AgentError(f"Marquez was not healthy on port {port} within {_START_SECONDS} s. See marquez.service.")
