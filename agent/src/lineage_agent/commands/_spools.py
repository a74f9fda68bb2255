"""The --spool option of the commands that work on any number of spools."""

import argparse
from pathlib import Path

from lineage_agent.errors import AgentError

SPOOL_ROOT = Path("/var/spool/lineage")


def add_spool_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--spool", action="append", type=Path, metavar="DIR", help=f"may be repeated (default: all in {SPOOL_ROOT})"
    )


def chosen_spools(args: argparse.Namespace) -> list[Path]:
    if args.spool:
        return list(args.spool)
    try:
        found = sorted(path for path in SPOOL_ROOT.iterdir() if path.is_dir() and not path.is_symlink())
    except FileNotFoundError:
        found = []
    except PermissionError:
        raise AgentError(f"Cannot list {SPOOL_ROOT}. Run this as root.") from None
    found = [path for path in found if path.name != "lost+found" and not path.name.startswith(".")]
    if not found:
        raise AgentError(f"There is no spool in {SPOOL_ROOT}. Name one with --spool.")
    return found


def explain(error: Exception) -> str:
    if isinstance(error, PermissionError):
        return "Permission denied. Run this as root, or as a member of the spool's group."
    return (error.strerror if isinstance(error, OSError) else None) or str(error)
