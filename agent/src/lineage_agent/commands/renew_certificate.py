"""Renew this host's TLS certificate and its private CA if they expire soon. A timer runs this."""

import argparse

from lineage_agent import certificates
from lineage_agent.base import systemd


def add_arguments(parser: argparse.ArgumentParser) -> None:
    reload = "a systemd unit to reload afterwards, if it runs; may be repeated"
    parser.add_argument("--reload", action="append", default=[], metavar="UNIT", help=reload)


def run(args: argparse.Namespace) -> int:
    result = certificates.ensure()
    print(f"Renewed {', '.join(result['paths'])}" if result["changed"] else "Nothing is near its end.")
    # Reloading every time means that one failed reload cannot leave a server on a certificate until it expires.
    return systemd.reload_running(args.reload)
