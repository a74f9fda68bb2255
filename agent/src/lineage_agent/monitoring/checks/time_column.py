"""A column of times. Zones are worked out here, so that no result depends on the session's zone."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo

from lineage_agent.base.shapes import ConfigError
from lineage_agent.errors import AgentError
from lineage_agent.monitoring.checks.definitions import zone
from lineage_agent.monitoring.checks.table import Column, Table

_EPOCH = datetime(1970, 1, 1)
_NUMBER = re.compile(r"u?(integer|bigint|hugeint)|numeric|decimal.*|real|float|double.*")
_TEXT = ("text", "varchar", "character varying", "character")
_DAY = "[0-9]{4}-[0-9]{2}-[0-9]{2}"
_CLOCK = "[T ][0-9]{2}:[0-9]{2}(:[0-9]{2}([.][0-9]+)?)?"
_FORMS = {
    "date": _DAY,
    "local": _DAY + _CLOCK,
    "zoned": _DAY + _CLOCK + " ?(Z|[+-][0-9]{2}(:?[0-9]{2})?)",
    "number": "-?[0-9]+([.][0-9]+)?",
}
# From 1973 to 5138, the ranges of seconds, milliseconds, microseconds and nanoseconds do not overlap.
_FIRST_SECOND, _LAST_SECOND = 10**8, 10**11


class TimeColumn:
    """`sql` is a timestamp, a date or, with `is_number`, seconds since 1970."""

    def __init__(self, table: Table, name: str, zone_name: str | None) -> None:
        column = table.column(name)
        kind = column.base_type
        self._table, self._zone_name = table, zone_name
        self.sql, self.is_date, self.is_number = column.sql, kind == "date", False
        self.has_zone = "with time zone" in kind or kind.startswith("timestamptz")
        if _NUMBER.fullmatch(kind):
            self._read_numbers(column, column.sql)
        elif kind in _TEXT:
            self._read_text(column)
        elif kind.startswith("timestamp_"):  # DuckDB's timestamp_s, _ms and _ns do not all compare with a plain one
            self.sql = f"CAST({column.sql} AS TIMESTAMP)"
        elif not (self.is_date or kind.startswith("timestamp")):
            raise AgentError(f"{column.sql} is {column.type}, which holds no times. Check a view that converts it.")
        self.zone = UTC if self.has_zone else self._local_zone()

    def _read_numbers(self, column: Column, sql: str) -> None:
        number = f"CAST({sql} AS DOUBLE PRECISION)"
        (highest,) = self._table.row(f"SELECT max({number}) FROM {self._table.sql}")
        if highest is not None and highest < _FIRST_SECOND:
            raise AgentError(f"{column.sql} holds numbers that are too small for times since 1970. Name a time column.")
        units = " ".join(f"WHEN abs({number}) < {_LAST_SECOND * unit} THEN {unit}" for unit in (1, 10**3, 10**6))
        self.sql, self.is_number, self.has_zone = f"({number} / CASE {units} ELSE {10**9} END)", True, True

    def _read_text(self, column: Column) -> None:
        text = f"nullif(upper(trim({column.sql})), '')"
        forms = " ".join(f"WHEN {text} ~ '^{pattern}$' THEN '{form}'" for form, pattern in _FORMS.items())
        query = f"SELECT DISTINCT CASE {forms} ELSE 'other' END FROM {self._table.sql} WHERE {text} IS NOT NULL"
        found = {form for (form,) in self._table.rows(query)}
        if found == {"number"}:
            self._read_numbers(column, text)
            return
        if found & {"number", "other"}:
            raise AgentError(
                f"{column.sql} holds text that is no time like 2026-03-02T10:30:00Z. Check a view that converts it."
            )
        # DuckDB needs the seconds before a zone, and no space.
        zoned = f"regexp_replace({text}, '^(.{{16}}) ?([Z+-])', '\\1:00\\2')"
        zoned = f"CAST(regexp_replace({zoned}, ' ([Z+-])', '\\1') AS TIMESTAMPTZ)"
        local = f"CAST({text} AS TIMESTAMP)"
        self.is_date, self.has_zone = found == {"date"}, "zoned" in found
        self.sql = zoned if self.has_zone else local
        if self.has_zone and len(found) > 1:
            self.sql = f"(CASE WHEN {text} ~ '^{_FORMS['zoned']}$' THEN {zoned} ELSE {self._in_local_zone(local)} END)"

    def _in_local_zone(self, sql: str) -> str:
        name = self._zone_name or self._table.zone_name()
        return "({} AT TIME ZONE '{}')".format(sql, name.replace("'", "''"))

    def _local_zone(self) -> tzinfo:
        if self._zone_name:
            return zone(self._zone_name)
        try:
            return zone(self._table.zone_name())
        except ConfigError:  # such as UTC+3, or a name that this host lacks
            noon = f"{datetime.now(UTC):%Y-%m-%d} 12:00:00"
            instant = self._in_local_zone(f"TIMESTAMP '{noon}'")
            (seconds,) = self._table.row(f"SELECT extract(epoch FROM {instant})")
            return timezone(datetime.fromisoformat(noon) - (_EPOCH + timedelta(seconds=float(seconds))))

    def seconds(self, sql: str) -> str:
        return sql if self.is_number else f"extract(epoch FROM {sql})"

    def literal(self, moment: datetime) -> str:
        if self.is_number:
            return repr(moment.timestamp())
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
