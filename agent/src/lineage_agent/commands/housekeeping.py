"""Delete old logs, unused releases and, if a retention is set, old rows of Airflow's database."""

import argparse
import os
import subprocess
import sys
import time
from dataclasses import asdict, dataclass
from pathlib import Path

from lineage_agent.base import paths
from lineage_agent.base.shapes import read_config
from lineage_agent.commands._options import add_config_option
from lineage_agent.errors import AgentError
from lineage_agent.upkeep.housekeeping import logs, releases


@dataclass(frozen=True)
class Config:
    log_days: int
    keep_releases: int
    metadata_days: int | None
    foreign_airflow: bool = False  # /var/log/airflow and /opt/airflow are then someone else's

    def __post_init__(self) -> None:
        for name, value in asdict(self).items():
            if name == "foreign_airflow":
                continue
            if not (type(value) is int and value >= 1) and (name, value) != ("metadata_days", None):
                raise ValueError(f"{name} is {value!r}, not a number from 1 up")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_config_option(parser, "housekeeping")
    parser.add_argument("--dry-run", action="store_true", help="list what would be deleted, and change nothing")


def run(args: argparse.Namespace) -> int:
    config = read_config(args.config, Config)
    if os.geteuid():
        raise AgentError("Only root sees which releases every process uses. Run this as root.")
    status = 0
    for step in (_logs, _releases, _metadata):
        try:
            step(config, args.dry_run)
        except (AgentError, OSError, ValueError) as error:
            print(f"lineage-agent: {error}", file=sys.stderr)
            status = 1
    return status


def _logs(config: Config, dry_run: bool) -> None:
    if config.foreign_airflow or not paths.AIRFLOW_LOGS.is_dir():
        return
    with logs.acting_as("airflow"):
        tally = logs.prune(paths.AIRFLOW_LOGS, time.time() - config.log_days * 86400, dry_run)
    verb = "Would delete" if dry_run else "Deleted"
    print(f"{verb} {tally.files} logs ({tally.size / 2**20:.1f} MiB) older than {config.log_days} days.", flush=True)
    if tally.errors:
        raise AgentError(f"The user airflow cannot clean {len(tally.errors)} paths, such as {tally.errors[0]}")


def _releases(config: Config, dry_run: bool) -> None:
    for line in releases.prune(Path("/"), config.keep_releases, time.time(), dry_run, config.foreign_airflow):
        print(line, flush=True)


def _metadata(config: Config, dry_run: bool) -> None:
    if config.metadata_days is None:
        return
    python = str(paths.AIRFLOW / "current/bin/python")
    command = ["setpriv", "--reuid=airflow", "--regid=airflow", "--init-groups", python, "-P", "-m"]
    command += ["lineage_agent.airflow_admin.retention", str(config.metadata_days), *(["--dry-run"] if dry_run else [])]
    environment = {"PATH": os.defpath, "LANG": "C.UTF-8", "PYTHONPATH": str(paths.SOURCE)}
    if subprocess.call(command, env=environment, cwd="/", stdin=subprocess.DEVNULL):
        raise AgentError("Airflow's database was not cleaned. The cause is above.")
