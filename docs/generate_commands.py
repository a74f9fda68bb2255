"""Writes the reference of lineage-agent from its argument parsers."""

import argparse
import re
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "agent/src"))
from lineage_agent import cli

PAGE = Path(__file__).with_name("reference") / "lineage-agent.md"
_HEAD = """# The command `lineage-agent`

Generated from the commands' help by `python docs/generate_commands.py`.

site.yml installs it on each host that needs it. Run it with `sudo`. A command that cannot work, as with a wrong option,
says why and exits with 2.

| Command | Does |
| --- | --- |"""


def page() -> str:
    (subparsers,) = (action for action in cli.parser_for(cli.sources())._actions if isinstance(action.choices, dict))
    index, sections = [_HEAD], []
    for name, parser in dict(subparsers.choices or {}).items():
        index.append(f"| [`{name}`](#{name}) | {_text(parser.description)} |")
        sections += ["", f"## {name}", "", _text(f"{parser.description} {parser.epilog or ''}"), ""]
        sections += ["| Argument | Meaning |", "| --- | --- |"]
        sections += [_row(action) for action in parser._actions if action.dest != "help"]
    return "\n".join([*index, *sections, ""])


def _row(action: argparse.Action) -> str:
    value = action.metavar or ("{" + ",".join(action.choices) + "}" if action.choices else action.dest.upper())
    typed = " ".join([*action.option_strings, *([] if action.nargs == 0 else [str(value)])])
    required = ", required" if action.required and action.option_strings else ""
    return f"| `{typed}`{required} | {_text((action.help or '') % vars(action))} |"


def _text(words: str) -> str:
    """Options, variables and paths become code."""
    return re.sub(r"(?<![\w/:-])(--[\w-]+|[$~/][\w./-]*\w|[a-z]+_\w+)", r"`\1`", words.strip()).replace("|", r"\|")


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
