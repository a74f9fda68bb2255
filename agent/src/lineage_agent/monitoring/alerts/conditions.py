"""What callers report, and the alert that a change makes of it."""

from dataclasses import KW_ONLY, dataclass
from typing import Literal

from lineage_agent.base.shapes import need_choice, need_text

Severity = Literal["warning", "critical"]
SEVERITIES: tuple[Severity, ...] = ("warning", "critical")


@dataclass(frozen=True)
class Problem:
    """Something is wrong. `source` names it, and must be the same on every run.

    An open problem alerts again when its `watermark`, such as a time in ISO 8601, sorts after all earlier ones.
    """

    source: str
    message: str
    _: KW_ONLY
    severity: Severity = "critical"
    dag: str | None = None
    watermark: str | None = None

    def __post_init__(self) -> None:
        need_text("source", self.source)
        need_text("dag", self.dag, optional=True)
        need_text("watermark", self.watermark, optional=True)
        need_choice("severity", self.severity, SEVERITIES)


@dataclass(frozen=True)
class Fine:
    """Nothing is wrong with `source`. This ends its problem, if it had one."""

    source: str
    message: str = "The problem has ended."
    _: KW_ONLY
    dag: str | None = None

    def __post_init__(self) -> None:
        need_text("source", self.source)
        need_text("dag", self.dag, optional=True)


@dataclass(frozen=True)
class Alert:
    ts: str
    severity: str
    source: str
    message: str
    dag: str | None

    @property
    def title(self) -> str:
        title = f"[{self.severity}] {self.source}" + (f" in DAG {self.dag}" if self.dag else "")
        return "".join(character if character.isprintable() else " " for character in title[:200])
