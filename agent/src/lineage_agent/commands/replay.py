"""Put set-aside events back into the queue, for the relay to try again."""

import argparse
import sys

from lineage_agent.commands._spools import add_spool_option, chosen_spools, explain
from lineage_agent.errors import AgentError
from lineage_agent.spool.layout import Spool
from lineage_agent.spool.shelf import replay


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_spool_option(parser)


def run(args: argparse.Namespace) -> int:
    status = 0
    for path in chosen_spools(args):
        try:
            with Spool(path) as spool:
                spool.read_ledger()  # Refuses another version of the format.
                count = replay(spool)
        except (OSError, AgentError) as error:
            print(f"lineage-agent: cannot replay {path}: {explain(error)}", file=sys.stderr)
            status = 1
        else:
            print(f"{path}: put back {count} event{'' if count == 1 else 's'}")
    return status
