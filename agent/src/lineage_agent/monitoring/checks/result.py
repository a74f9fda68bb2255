"""What a check found."""

from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import Any, Self

from lineage_agent.base.terminal import printable
from lineage_agent.errors import AgentError
from lineage_agent.monitoring.alerts.conditions import Fine, Problem, Severity


class Status(StrEnum):
    OK = "ok"
    BREACH = "breach"
    UNKNOWN = "unknown"


# As an exit status, and as a metric.
CODES = {Status.OK: 0, Status.BREACH: 1, Status.UNKNOWN: 2}


@dataclass(frozen=True)
class Finding:
    status: Status
    message: str
    values: dict[str, Any] = field(default_factory=dict)
    # Unknown only because the check is new, which is no reason to wake anyone.
    learning: bool = False


@dataclass(frozen=True, kw_only=True)
class Result:
    name: str
    kind: str
    database: str | None
    status: Status
    severity: Severity
    message: str
    values: dict[str, Any]
    checked_at: str

    @property
    def ok(self) -> bool:
        return self.status is Status.OK

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        return printable(f"{self.status.upper()} {self.name}: {self.message}")

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Self:
        fields: dict[str, Any] = data | {"status": Status(data["status"])}
        return cls(**fields)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"status": self.status.value}

    def raise_for_status(self) -> None:
        """Raise CheckFailedError on a breach, and on unknown."""
        raise_for_status(self)

    def condition(self, dag: str | None = None, source: str | None = None) -> Problem | Fine:
        """What to tell an Alerter. The source is the check's name, unless given."""
        source = source or self.name
        if self.ok:
            return Fine(source, self.message, dag=dag)
        message = f"{self.status.capitalize()}: {self.message}"
        return Problem(source, message, severity=self.severity, dag=dag, watermark=self.values.get("watermark"))


class CheckFailedError(AgentError):
    """`results` holds the checks that were not ok."""

    def __init__(self, *results: Result) -> None:
        super().__init__(*results)
        self.results = results

    def __str__(self) -> str:
        return "\n".join(map(str, self.results))


def explain(error: Exception) -> str:
    return str(error) if isinstance(error, AgentError) else f"The check failed with {type(error).__name__}: {error}"


def raise_for_status(*results: Result) -> None:
    """Raise one CheckFailedError for all the results that are not ok."""
    if failed := [result for result in results if not result.ok]:
        raise CheckFailedError(*failed)
