"""The benchmark's result: one row for each measure."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Row:
    """`figure` is what the target bounds, and `sides` has the measurements that it comes from."""

    measure: str
    bound: Literal["at most", "at least"]
    target: float
    figure: float
    sides: str
    unit: str = ""

    @property
    def met(self) -> bool:
        return self.figure <= self.target if self.bound == "at most" else self.figure >= self.target


def markdown(rows: Sequence[Row]) -> str:
    lines = ["| Measure | Target | Result | From |", "| --- | --- | --- | --- |"]
    for row in rows:
        figure = f"{row.figure:.3g}{row.unit}"
        result = figure if row.met else f"**{figure}**, a miss"
        lines.append(f"| {row.measure} | {row.bound} {row.target:g}{row.unit} | {result} | {row.sides} |")
    return "\n".join(lines)
