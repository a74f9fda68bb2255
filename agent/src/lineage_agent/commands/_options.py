"""Options that several commands have."""

import argparse
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from lineage_agent.base import paths
from lineage_agent.base.web import Url
from lineage_agent.delivery.relay import sockets
from lineage_agent.errors import AgentError


def add_config_option(parser: argparse.ArgumentParser, name: str) -> None:
    """With its timer's settings, a run by hand does what the timer does."""
    meaning = "the settings that site.yml wrote (default: %(default)s)"
    parser.add_argument("--config", type=Path, default=paths.SETTINGS / f"{name}.json", metavar="FILE", help=meaning)


def add_login_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--token-file", type=Path, metavar="FILE", help="a file that holds a bearer token")
    add("--ca-cert", type=Path, metavar="FILE", help="PEM certificates to trust in addition to the system's")
    add("--allow-http", action="store_true", help="allow a token or login to go to another host without TLS")


def need_private_login(url: Url, args: argparse.Namespace) -> None:
    if url.is_exposed and (args.token_file or url.basic_auth) and not args.allow_http:
        raise AgentError(
            f"The token or login would go to {url.host} unencrypted. Use an https URL, or add --allow-http."
        )


def number(kind: type[int | float], unit: str, least: float, most: float) -> Callable[[str], float]:
    def parse(value: str) -> float:
        with suppress(ValueError):
            if least <= kind(value) <= most:
                return kind(value)
        raise argparse.ArgumentTypeError(f"{value!r} is no number of {unit} from {least} to {most}")

    return parse


def add_spool_option(parser: argparse.ArgumentParser) -> None:
    meaning = f"a spool's folder; may be repeated (default: all in {paths.SPOOLS})"
    parser.add_argument("--spool", action="append", type=Path, metavar="DIR", help=meaning)


def chosen_spools(args: argparse.Namespace) -> list[Path]:
    if args.spool:
        return list(args.spool)
    try:
        found = paths.spools()
    except PermissionError:
        raise AgentError(f"Cannot list {paths.SPOOLS}. Run this as root.") from None
    if not found:
        raise AgentError(f"There is no spool in {paths.SPOOLS}. Name one with --spool.")
    return found


def add_listen_option(parser: argparse.ArgumentParser) -> None:
    meaning = "the address. There is no login, so keep it on loopback (default: the socket that systemd passes)"
    parser.add_argument("--listen", type=sockets.address, metavar="HOST:PORT", help=meaning)
