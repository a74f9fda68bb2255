"""What a plan finds."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple


class Break(NamedTuple):
    """The inventory accepts it by its `name`. Each of `victims` is a sentence about one job."""

    name: str
    cause: str
    victims: list[str]
    accepted: bool = False


class Edge(NamedTuple):
    job: str
    sign: Literal["+", "-"]
    text: str


class Unanalysed(NamedTuple):
    job: str
    reason: str
    changed: bool


@dataclass
class Plan:
    edges: list[Edge]
    breaks: list[Break]
    unanalysed: list[Unanalysed]
    analysed: int
    notes: list[str] = field(default_factory=list)

    @property
    def refused(self) -> list[str]:
        return [one.name for one in self.breaks if not one.accepted]
