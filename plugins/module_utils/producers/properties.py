"""The format of java.util.Properties, in which Spark and Trino keep their settings."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

_BLANK = " \t\f"
_ENTRY = re.compile(r"((?:\\.|[^\\=: \t\f])*)[ \t\f]*[=:]?[ \t\f]*(.*)", re.DOTALL)
_ESCAPES = {"t": "\t", "n": "\n", "r": "\r", "f": "\f"}


def render(settings: Mapping[str, str]) -> str:
    """ASCII only, since one reader takes a file as UTF-8 and another as Latin-1."""
    return "".join(
        _escape(key, r"[^!-~]|[\\=:#!]") + "=" + _escape(value, r"[^ -~]|\\|^ | \Z") + "\n"
        for key, value in settings.items()
    )


def _escape(text: str, special: str) -> str:
    def escaped(match: re.Match[str]) -> str:
        if match[0] in "\\=:#!":
            return f"\\{match[0]}"
        return re.sub("....", r"\\u\g<0>", match[0].encode("utf-16-be", "surrogatepass").hex())

    return re.sub(special, escaped, text)


def parse(text: str) -> dict[str, str]:
    """Of two lines with one key, the later counts."""
    entries = (_ENTRY.match(line) for line in _logical_lines(text))
    return {_unescape(entry[1]): _unescape(entry[2]) for entry in entries if entry}


def _logical_lines(text: str) -> Iterator[str]:
    line = ""
    for part in [*re.split(r"\r\n|[\r\n]", text), ""]:
        part = part.lstrip(_BLANK)
        if not line and part.startswith(("#", "!")):
            continue
        line += part
        if (len(part) - len(part.rstrip("\\"))) % 2:
            line = line[:-1]
        elif line:
            yield line
            line = ""


def _unescape(text: str) -> str:
    def plain(match: re.Match[str]) -> str:
        return chr(int(match[1][1:], 16)) if len(match[1]) > 1 else _ESCAPES.get(match[1], match[1])

    units = re.sub(r"(?s)\\(u[0-9a-fA-F]{4}|.)", plain, text)
    return units.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")


def items(value: str) -> list[str]:
    """The parts of a value that is a list."""
    return [item.strip() for item in value.split(",") if item.strip()]
