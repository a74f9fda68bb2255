"""Close the finished runs that Marquez shows as RUNNING because their events arrived out of order."""

import argparse
import fcntl
import logging
import time
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from lineage_agent.commands._config import add_config_option, read_config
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
    parser.add_argument("--days", type=_days, metavar="N", help="read N days of events again, and retry what failed")


def run(args: argparse.Namespace) -> int:
    logging.basicConfig(level=logging.INFO, format="%(levelname)s %(message)s")
    config = read_config(args.config, Config)
    folder = Path(config.state_dir)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        database = Database(config.psql, config.environment)
        Closer(database, config.port, Progress.load(folder / "progress.json")).sweep(time.time(), args.days)
    return 0


def _days(value: str) -> timedelta:
    if not value.isdecimal() or not 1 <= int(value) <= 36500:
        raise argparse.ArgumentTypeError(f"{value!r} is no number of days from 1 to 36500")
    return timedelta(days=int(value))
