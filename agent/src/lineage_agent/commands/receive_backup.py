"""Store the archive that another host sends. sshd runs this for that host's key."""

import argparse
import os
import sys
from pathlib import Path

from lineage_agent.upkeep.backup.receive import receive


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--folder", type=Path, required=True, help="where this sender's copies lie")
    parser.add_argument("--environment", required=True, help="the only one whose archives are taken")
    parser.add_argument("--keep", type=int, required=True, metavar="DAYS", help="as backup_keep")
    parser.add_argument("--max-mb", type=int, metavar="MB", help="as backup_max_mb")


def run(args: argparse.Namespace) -> int:
    offer = os.environ.get("SSH_ORIGINAL_COMMAND", "")
    print(f"Stored {receive(offer, sys.stdin.buffer, args.folder, args.environment, args.keep, args.max_mb)}")
    return 0
