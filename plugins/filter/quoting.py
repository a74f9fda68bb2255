"""Filters that keep users' text as text in each kind of file that the roles write."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any


def to_env_file(variables: Mapping[str, str]) -> str:
    """Within double quotes, systemd's EnvironmentFile and a POSIX shell have the same four escapes."""
    escaped = {name: re.sub(r'(["\\$`])', r"\\\1", value) for name, value in variables.items()}
    return "".join(f'{name}="{value}"\n' for name, value in escaped.items())


def unit_words(words: Sequence[Any]) -> str:
    """The words of a unit's list setting, such as ReadWritePaths."""
    return " ".join(_unit_word(str(word)) for word in words)


def unit_command(words: Sequence[Any]) -> str:
    """The words of a unit's command, in which systemd also expands variables."""
    return unit_words(words).replace("$", "$$")


def _unit_word(word: str) -> str:
    if re.fullmatch(r"[A-Za-z0-9_@+=:,./-]+", word):
        return word
    escaped = re.sub(r'(["\\])', r"\\\1", word).replace("%", "%%")
    return '"' + re.sub(r"[\x00-\x1f\x7f]", lambda match: f"\\x{ord(match[0]):02x}", escaped) + '"'


def airflow_value(text: str) -> str:
    return text.replace("%", "%%").replace("\n", "\n    ")


def postgresql_value(value: Any) -> str:
    text = ("on" if value else "off") if isinstance(value, bool) else str(value)
    return "'" + text.replace("\\", "\\\\").replace("'", "''").replace("\n", "\\n") + "'"


def hex_escaped(text: str) -> str:
    r"""Every byte but letters and digits as \xHH, which Redis's quotes and nginx's patterns both read."""
    return "".join(chr(byte) if byte < 128 and chr(byte).isalnum() else f"\\x{byte:02x}" for byte in text.encode())


def yaml_escaped(text: str) -> str:
    """The inside of a double-quoted YAML string, with nothing that a substitution before parsing could act on."""
    return "".join(c if c.isascii() and c.isalnum() else f"\\U{ord(c):08x}" for c in text)


class FilterModule:
    def filters(self) -> dict[str, Callable[..., str]]:
        functions: tuple[Callable[..., str], ...] = (
            to_env_file,
            unit_words,
            unit_command,
            airflow_value,
            postgresql_value,
            hex_escaped,
            yaml_escaped,
        )
        return {function.__name__: function for function in functions}
