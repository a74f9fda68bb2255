"""Finds the dbt commands of a shell script without running it. It refuses all that it does not fully understand."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from lineage_agent.errors import AgentError

MENTION = re.compile(r"(?<![\w.-])dbt(-ol)?\s")
_VARIABLE = r"\$([A-Za-z_]\w*)|\$\{([A-Za-z_]\w*)\}"
_TOKEN = re.compile(
    rf"""(?P<gap>[ \t]+|\\\n)|(?P<end>&&|;|\n|(?<!\S)\#.*)|'(?P<single>[^']*)'|"(?P<double>(?:[^"\\]|\\[\s\S])*)"
    |(?P<variable>{_VARIABLE})|\\(?P<escaped>.)|(?P<plain>[^\s'"\\$`|&;<>()*?~]+)""",
    re.VERBOSE,
)
_IN_QUOTES = re.compile(rf"{_VARIABLE}|\\([$`\"\\\n])|([$`])")
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=(.*)", re.DOTALL)
_HARMLESS = ("set", "echo", "true", "pwd")


class Command(NamedTuple):
    words: list[str]  # after the program's name
    folder: str
    environment: dict[str, str]


def dbt_commands(script: str, folder: str, environment: dict[str, str]) -> list[Command]:
    found, variables, exported = [], dict(environment), set(environment)
    for words in _commands(script, variables):
        if exports := words[0] == "export":
            exported |= {word.partition("=")[0] for word in words[1:]}
            words = [word for word in words[1:] if "=" in word]
        assigned = {}
        while words and (assignment := _ASSIGNMENT.fullmatch(words[0])):
            assigned[assignment[1]] = assignment[2]
            del words[0]
        if not words or exports:
            variables |= assigned
        elif words[0] == "cd" and len(words) == 2:
            folder = os.path.join(folder, words[1])
        elif re.fullmatch(r"(.*/dbt-bin/)?dbt(-ol)?", words[0]):
            own = {name: value for name, value in variables.items() if name in exported}
            found.append(Command(words[1:], folder, own | assigned))
        elif words[0] not in _HARMLESS:
            raise AgentError(f"its command also runs {words[0]}")
    return found


def _commands(script: str, variables: dict[str, str]) -> Iterator[list[str]]:
    """One at a time, so that each sees the variables that the earlier ones have set."""
    words: list[str | None] = [None]
    place, script = 0, f"{script}\n"
    while place < len(script):
        if not (token := _TOKEN.match(script, place)):
            raise AgentError(f"its command has {script[place]}, which only a shell understands")
        place, kind = token.end(), token.lastgroup or ""
        if kind == "end":
            if command := [word for word in words if word is not None]:
                yield command
            words = [None]
        elif kind == "gap":
            words += [None] * (token[0] != "\\\n")
        else:
            first, *more = _expanded(kind, token[kind], words[-1] or "", variables)
            if first or kind != "variable":
                words[-1] = (words[-1] or "") + first
            words += [word or None for word in more]


def _expanded(kind: str, text: str, before: str, variables: dict[str, str]) -> list[str]:
    def replaced(found: re.Match[str]) -> str:
        if found[4]:
            raise AgentError(f"its command has {found[4]}, which only a shell understands")
        return found[3].strip("\n") if found[3] else variables.get(found[1] or found[2], "")

    if kind in ("double", "variable"):
        text = _IN_QUOTES.sub(replaced, text)
    return re.split(r"\s+", text) if kind == "variable" and not _ASSIGNMENT.match(before) else [text]
