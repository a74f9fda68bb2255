"""A column of times. Zones are worked out here, so that no result depends on the session's zone."""

from datetime import UTC, datetime, timedelta

from lineage_agent.checks.definitions import zone
from lineage_agent.checks.table import Table
from lineage_agent.errors import AgentError

_EPOCH = datetime(1970, 1, 1)


class TimeColumn:
    def __init__(self, table: Table, name: str, timezone: str) -> None:
        column = table.column(name)
        self.is_date = column.base_type == "date"
        if not self.is_date and not column.base_type.startswith("timestamp"):
            raise AgentError(f"{column.sql} is {column.type}, not a timestamp or date. Check a view that converts it.")
        self.has_zone = "with time zone" in column.base_type or column.base_type.startswith("timestamptz")
        self.zone = UTC if self.has_zone else zone(timezone)
        # DuckDB's timestamp_s, _ms and _ns do not all compare with a plain one.
        self.sql = f"CAST({column.sql} AS TIMESTAMP)" if column.base_type.startswith("timestamp_") else column.sql

    def literal(self, moment: datetime) -> str:
        if self.has_zone:
            return f"TIMESTAMPTZ '{moment.astimezone(UTC).isoformat(' ')}'"
        return f"TIMESTAMP '{moment.astimezone(self.zone).replace(tzinfo=None).isoformat(' ')}'"

    def latest_literal(self, moment: datetime) -> str:
        """The highest value that a clock has shown by then. That is not its present one after it was set back."""
        local = moment.astimezone(self.zone)
        return self.literal(moment + (moment - local.replace(fold=0).astimezone(UTC)))

    def moment(self, epoch_seconds: float, latest: datetime) -> datetime:
        """An hour that the clock shows twice is read as the second, once that has come."""
        shown = (_EPOCH + timedelta(seconds=epoch_seconds)).replace(tzinfo=self.zone)
        second = shown.replace(fold=1).astimezone(UTC)
        return second if second <= latest else shown.astimezone(UTC)
