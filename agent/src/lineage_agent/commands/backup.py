"""Back up the databases and secrets on this host now, and send the copies, as the backup timer does."""

import argparse
import sys
from typing import Any

from lineage_agent.base.shapes import read_config
from lineage_agent.commands._options import add_config_option
from lineage_agent.errors import AgentError
from lineage_agent.upkeep.backup.job import Job
from lineage_agent.upkeep.backup.take import take


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_config_option(parser, "backup")


def run(args: argparse.Namespace) -> int:
    status = 0
    for job in read_config(args.config, _jobs):
        try:
            print(f"Wrote {take(job)}")
        except AgentError as error:  # the other component still gets its backup
            print(f"lineage-agent: {error}", file=sys.stderr)
            status = 2
    return status


def _jobs(**components: dict[str, Any]) -> list[Job]:
    return [Job(**job) for job in components.values()]
