"""Store the encrypted backup that another host sends. The SSH server runs this for that host's key."""

import argparse
import os
import sys
from pathlib import Path

from lineage_agent.upkeep.backup.receive import receive


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--folder", type=Path, required=True, help="where that host's backups are stored")
    parser.add_argument("--environment", required=True, help="refuse the backups of any other environment")
    parser.add_argument("--keep", type=int, required=True, metavar="DAYS", help="how many days of backups to keep")
    parser.add_argument("--max-mb", type=int, metavar="MB", help="their size limit (default: a third of the space)")


def run(args: argparse.Namespace) -> int:
    offer = os.environ.get("SSH_ORIGINAL_COMMAND", "")
    print(f"Stored {receive(offer, sys.stdin.buffer, args.folder, args.environment, args.keep, args.max_mb)}")
    return 0
