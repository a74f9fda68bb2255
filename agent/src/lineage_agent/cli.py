"""Finds the command that was asked for, and imports no other."""

import argparse
import ast
import importlib
import pkgutil
import sys
from pathlib import Path

from lineage_agent import commands
from lineage_agent.errors import AgentError


def main(argv: list[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    parser = argparse.ArgumentParser(prog="lineage-agent", description="Deliver and inspect this host's lineage.")
    subparsers = parser.add_subparsers(metavar="COMMAND", required=True)
    for found in pkgutil.iter_modules(commands.__path__):
        if found.name.startswith("_"):
            continue
        name = found.name.replace("_", "-")
        if argv[:1] == [name]:
            module = importlib.import_module(f"{commands.__name__}.{found.name}")
            subparser = subparsers.add_parser(name, description=module.__doc__)
            subparser.set_defaults(run_command=module.run)
            module.add_arguments(subparser)
        else:
            subparsers.add_parser(name, help=_summary(found))
    args = parser.parse_args(argv)
    try:
        return int(args.run_command(args))
    except (AgentError, OSError) as error:
        print(f"lineage-agent: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130


def _summary(found: pkgutil.ModuleInfo) -> str:
    """The first line of a command's docstring. It is parsed, as the command's dependencies may be missing."""
    source = Path(commands.__path__[0], f"{found.name}/__init__.py" if found.ispkg else f"{found.name}.py")
    try:
        docstring = ast.get_docstring(ast.parse(source.read_bytes())) or ""
    except (OSError, SyntaxError):
        return ""
    return docstring.partition("\n")[0].replace("%", "%%")
