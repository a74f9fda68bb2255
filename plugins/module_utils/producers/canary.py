"""What a tiny job of any engine leaves to be found."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Canary:
    """`marker` is in each of its events. Datasets go by the last part of their names, which aliases leave alone.

    `columns` maps a column of the output to the one of the input that it is made from.
    """

    label: str
    marker: str
    advice: str
    input: str | None = None
    output: str | None = None
    columns: dict[str, str] = field(default_factory=dict)
    note: str = ""


class UnprovenError(Exception):
    """Nothing is broken, but no job could prove anything now."""
