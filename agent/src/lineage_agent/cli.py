"""Finds the command that was asked for, and imports no other."""

import argparse
import ast
import importlib
import sys
from collections.abc import Collection
from pathlib import Path

from lineage_agent import commands
from lineage_agent.errors import AgentError


def parser_for(chosen: Collection[str]) -> argparse.ArgumentParser:
    """Only the `chosen` commands are imported, and have their options."""
    description = "Deliver, inspect and look after this host's lineage. Most commands need root."
    parser = argparse.ArgumentParser(prog="lineage-agent", description=description)
    subparsers = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, source in sources().items():
        if name in chosen:
            module = importlib.import_module(f"{commands.__name__}.{source.stem}")
            subparser = subparsers.add_parser(name, description=module.__doc__)
            subparser.set_defaults(run_command=module.run)
            module.add_arguments(subparser)
        else:
            subparsers.add_parser(name, help=_summary(source))
    return parser


def sources() -> dict[str, Path]:
    return {path.stem.replace("_", "-"): path for path in sorted(Path(commands.__path__[0]).glob("[a-z]*.py"))}


def main(argv: list[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    args = parser_for(argv[:1]).parse_args(argv)
    try:
        return int(args.run_command(args))
    except (AgentError, OSError) as error:
        print(f"lineage-agent: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130


def _summary(source: Path) -> str:
    """The first line of a command's docstring. It is parsed, as the command's dependencies may be missing."""
    docstring = ast.get_docstring(ast.parse(source.read_bytes())) or ""
    return docstring.partition("\n")[0].replace("%", "%%")
