"""Delete Marquez's runs, jobs and datasets that are older than marquez_retention_days."""

import argparse
import logging
from dataclasses import dataclass

from lineage_agent.base.psql import Psql
from lineage_agent.base.shapes import read_config
from lineage_agent.commands._options import add_config_option
from lineage_agent.upkeep.retention.sweep import sweep


@dataclass(frozen=True)
class Config:
    days: int
    psql: list[str]
    environment: dict[str, str]

    def __post_init__(self) -> None:
        if not isinstance(self.days, int) or self.days < 1:
            raise ValueError(f"days is {self.days!r}")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_config_option(parser, "retention")
    parser.add_argument("--dry-run", action="store_true", help="count what would be deleted, and change nothing")


def run(args: argparse.Namespace) -> int:
    logging.basicConfig(format="%(levelname)s %(message)s")
    config = read_config(args.config, Config)
    print(f"{'Would delete' if args.dry_run else 'Deleting'} what was not used in {config.days} days:", flush=True)
    for name, count in sweep(Psql(config.psql, config.environment), config.days, args.dry_run):
        print(f"  {name}: {count}", flush=True)
    return 0
