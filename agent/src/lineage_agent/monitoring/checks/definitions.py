"""What to check, as plain data. The fields are the keys of the JSON file and the options of the commands."""

from dataclasses import dataclass
from datetime import UTC, tzinfo
from typing import ClassVar
from zoneinfo import ZoneInfo

from lineage_agent.base.shapes import ConfigError, need_choice, need_flag, need_number, need_text
from lineage_agent.monitoring.alerts.conditions import SEVERITIES, Severity

_YEAR_MINUTES = 366 * 1440


@dataclass(frozen=True, kw_only=True)
class Check:
    """The fields that every kind has. Without `schema`, `table` may be written as raw.orders."""

    kind: ClassVar[str]

    table: str
    schema: str | None = None
    name: str | None = None
    severity: Severity = "critical"
    timeout_seconds: float = 60

    def __post_init__(self) -> None:
        need_text("table", self.table)
        need_text("schema", self.schema, optional=True)
        need_text("name", self.name, optional=True)
        need_choice("severity", self.severity, SEVERITIES)
        need_number("timeout_seconds", self.timeout_seconds, 0.01, 86400)

    @property
    def subject(self) -> str:
        return ".".join(filter(None, (self.schema, self.table, getattr(self, "column", None))))

    @property
    def label(self) -> str:
        """The name, or one such as freshness:raw.orders.created_at."""
        return self.name or f"{self.kind}:{self.subject}"

    @property
    def has_baseline(self) -> bool:
        return isinstance(self, SchemaDrift) or (isinstance(self, Volume) and self.column is None)


@dataclass(frozen=True, kw_only=True)
class Freshness(Check):
    """The newest value of a time column is at most `sla_minutes` old."""

    kind = "freshness"

    column: str
    sla_minutes: float
    timezone: str | None = None
    ignore_future: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        need_text("column", self.column)
        need_number("sla_minutes", self.sla_minutes, 0.01, 100 * _YEAR_MINUTES)
        if self.timezone is not None:
            zone(self.timezone)
        need_flag("ignore_future", self.ignore_future)


@dataclass(frozen=True, kw_only=True)
class Volume(Check):
    """The row count is near the trailing average: of earlier runs, or with `column` of earlier time windows."""

    kind = "volume"

    column: str | None = None
    tolerance_percent: float = 50
    periods: int = 7
    min_periods: int = 3
    window_minutes: int = 1440
    timezone: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        need_text("column", self.column, optional=True)
        need_number("tolerance_percent", self.tolerance_percent, 0, 10000)
        need_number("periods", self.periods, 1, 366, whole=True)
        need_number("min_periods", self.min_periods, 1, self.periods, whole=True)
        need_number("window_minutes", self.window_minutes, 1, _YEAR_MINUTES, whole=True)
        if self.timezone is not None:
            zone(self.timezone)
        if self.column is None and (self.window_minutes, self.timezone or "UTC") != (Volume.window_minutes, "UTC"):
            raise ConfigError("window_minutes and timezone have no effect without column. Name the time column.")


@dataclass(frozen=True, kw_only=True)
class SchemaDrift(Check):
    """The columns' names, types and order are those of the baseline."""

    kind = "schema-drift"


@dataclass(frozen=True, kw_only=True)
class Distribution(Check):
    """A column has few NULLs, and no single value takes it over."""

    kind = "distribution"

    column: str
    max_null_percent: float = 5
    max_top_percent: float = 100

    def __post_init__(self) -> None:
        super().__post_init__()
        need_text("column", self.column)
        need_number("max_null_percent", self.max_null_percent, 0, 100)
        need_number("max_top_percent", self.max_top_percent, 0, 100)


KINDS: dict[str, type[Check]] = {shape.kind: shape for shape in (Freshness, Volume, SchemaDrift, Distribution)}


def zone(name: str) -> tzinfo:
    need_text("timezone", name)
    try:
        # UTC works on a host without zone data too.
        return UTC if name == "UTC" else ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ConfigError(f"timezone {name!r} is unknown on this host. Write one like Europe/Berlin.") from None
