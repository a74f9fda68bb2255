"""Close the finished runs that Marquez shows as RUNNING because their events arrived out of order."""

import argparse
import logging
import time
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from lineage_agent.base.files import locked
from lineage_agent.base.shapes import read_config
from lineage_agent.commands._options import add_config_option, number
from lineage_agent.upkeep.reopened.closer import Closer
from lineage_agent.upkeep.reopened.database import Database
from lineage_agent.upkeep.reopened.progress import Progress


@dataclass(frozen=True)
class Config:
    port: int
    psql: list[str]
    environment: dict[str, str]
    state_dir: str


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_config_option(parser, "close-runs")
    days = "read the last N days of events again, and retry the runs that were given up"
    parser.add_argument("--days", type=number(int, "days", 1, 36500), metavar="N", help=days)


def run(args: argparse.Namespace) -> int:
    logging.basicConfig(level=logging.INFO, format="%(levelname)s %(message)s")
    config = read_config(args.config, Config)
    look_back = timedelta(days=args.days) if args.days else None
    folder = Path(config.state_dir)
    with locked(folder):
        database = Database(config.psql, config.environment)
        Closer(database, config.port, Progress.load(folder / "progress.json")).sweep(time.time(), look_back)
    return 0
