"""Renew the host's certificate and private CA if they are near their end."""

import argparse
import subprocess

from lineage_agent import certificates


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--reload", action="append", default=[], metavar="UNIT", help="reload this unit if it runs")


def run(args: argparse.Namespace) -> int:
    result = certificates.ensure()
    print(f"Renewed {', '.join(result['paths'])}" if result["changed"] else "Nothing is near its end.")
    # Reloading every time means that one failed reload cannot leave a server on a certificate until it expires.
    running = [unit for unit in args.reload if not subprocess.call(["systemctl", "is-active", "--quiet", unit])]
    return subprocess.call(["systemctl", "reload", *running]) if running else 0
