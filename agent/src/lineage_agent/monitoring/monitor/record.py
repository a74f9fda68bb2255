"""One kept result."""

import json
import uuid
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal, Self

from lineage_agent.monitoring.checks.result import Result, Status

# "health" is the four-hourly round, "pulse" the five-minute one, and "table" a declared check.
Round = Literal["health", "pulse", "table"]
_OF_RESULT = ("name", "kind", "status", "severity", "message", "values")


@dataclass(frozen=True, kw_only=True)
class Record:
    id: str = field(default_factory=lambda: str(uuid.uuid4()))
    checked_at: datetime
    host: str
    round: Round
    name: str
    kind: str
    # A table check's schema, table and column, joined by dots.
    subject: str | None = None
    dag: str | None = None
    status: Status
    severity: str
    message: str
    values: dict[str, Any]

    @classmethod
    def of(cls, result: Result, host: str, round: Round, subject: str | None = None, dag: str | None = None) -> Self:
        taken = {key: getattr(result, key) for key in _OF_RESULT} | {"subject": subject, "dag": dag}
        return cls(checked_at=datetime.now(UTC), host=host, round=round, **_storable(taken))

    def result(self) -> Result:
        moment = self.checked_at.isoformat(timespec="seconds")
        return Result(database=None, checked_at=moment, **{key: getattr(self, key) for key in _OF_RESULT})

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Self:
        moment = datetime.fromisoformat(data["checked_at"]).astimezone(UTC)
        fields: dict[str, Any] = data | {"checked_at": moment, "status": Status(data["status"])}
        return cls(**fields)

    def to_dict(self) -> dict[str, Any]:
        moment = self.checked_at.astimezone(UTC).isoformat(timespec="microseconds")
        return asdict(self) | {"checked_at": moment, "status": self.status.value}

    def to_json(self) -> str:
        return json.dumps(self.to_dict())


def _storable(value: Any) -> Any:
    """PostgreSQL refuses NUL and lone surrogates, and one refused row would hold up all later ones."""
    if isinstance(value, dict):
        return {_storable(key): _storable(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_storable(item) for item in value]
    if isinstance(value, str) and not isinstance(value, Status):
        return value.replace("\0", "?").encode(errors="replace").decode()
    return value
