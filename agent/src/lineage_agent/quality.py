"""Assertions and metrics on a PostgreSQL table, to store and to send as lineage. Standard library only."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

from lineage_agent.errors import AgentError
from lineage_agent.tracing import pg_catalog
from lineage_agent.tracing.pg_catalog import locate, quote

__all__ = [
    "Assertion",
    "Outcome",
    "QualityError",
    "Report",
    "from_great_expectations",
    "measure",
    "not_in_future",
    "not_negative",
    "not_null",
]

_RESULT_COLUMNS = "checked_at, run_id, dataset, kind, name, column_name, value, passed"


class QualityError(AgentError):
    """A table that failed an assertion."""


@dataclass(frozen=True)
class Assertion:
    """`bad_when` is SQL that is true of a bad row, with {column} in the column's place."""

    name: str
    column: str
    bad_when: str


def not_null(column: str) -> Assertion:
    return Assertion("not_null", column, "{column} IS NULL")


def not_negative(column: str) -> Assertion:
    return Assertion("not_negative", column, "{column} < 0")


def not_in_future(column: str) -> Assertion:
    # now() is the transaction's start, and the table may have younger rows.
    return Assertion("not_in_future", column, "{column} > clock_timestamp()")


@dataclass(frozen=True)
class Outcome:
    name: str
    column: str | None
    passed: bool
    bad_rows: int | None = None


@dataclass(frozen=True)
class Report:
    """`nulls` and `distinct` are by column. `score` is the percentage of rows that break no assertion."""

    outcomes: Sequence[Outcome]
    rows: int | None = None
    nulls: Mapping[str, int] = field(default_factory=dict)
    distinct: Mapping[str, int] = field(default_factory=dict)
    score: float | None = None

    def raise_for_status(self) -> None:
        if failed := [outcome for outcome in self.outcomes if not outcome.passed]:
            raise QualityError("These assertions failed: " + "; ".join(map(_described, failed)))

    def store(self, connection: Any, into: str, *, dataset: str, run_id: str) -> int:
        """Writes a row for each assertion and metric, in place of those of an earlier try. The caller commits."""
        found: list[tuple[Any, ...]] = [("assertion", o.name, o.column, o.bad_rows, o.passed) for o in self.outcomes]
        metrics: list[tuple[Any, ...]] = [("rows", None, self.rows), ("score", None, self.score)]
        metrics += [("nulls", *item) for item in self.nulls.items()]
        metrics += [("distinct", *item) for item in self.distinct.items()]
        found += [("metric", *metric, None) for metric in metrics if metric[2] is not None]
        target = quote(*locate(connection, into)[1:]).replace("%", "%%")
        with closing(connection.cursor()) as cursor:
            cursor.execute(f"DELETE FROM {target} WHERE run_id = %s AND dataset = %s", [run_id, dataset])
            cursor.executemany(
                f"INSERT INTO {target} ({_RESULT_COLUMNS}) VALUES (now(), %s, %s, %s, %s, %s, %s, %s)",
                [(run_id, dataset, *row) for row in found],
            )
        return len(found)


def measure(database: Any, table: str, assertions: Iterable[Assertion], columns: Iterable[str] = ()) -> Report:
    """Scans the table once. It counts the nulls and distinct values of the assertions' columns, and of `columns`."""
    assertions = list(assertions)
    counted = list(dict.fromkeys([*(assertion.column for assertion in assertions), *columns]))
    bad = [f"({assertion.bad_when.replace('{column}', quote(assertion.column))})" for assertion in assertions]
    counts = ["count(*)", *(f"count(*) FILTER (WHERE {test})" for test in [" OR ".join(bad) or "false", *bad])]
    with pg_catalog.connected(database) as connection:
        place = locate(connection, table)
        types = pg_catalog.types(connection, place)
        for column in counted:
            if column not in types:
                raise AgentError(f"{table} has no column {column}. It has {', '.join(types)}.")
            # These types cannot be sorted.
            cast = "::text" if types[column].lstrip("_") in ("json", "xml", "point") else ""
            counts += [f"count(*) FILTER (WHERE {quote(column)} IS NULL)", f"count(DISTINCT {quote(column)}{cast})"]
        selected = ", ".join(f"{count} AS n{index}" for index, count in enumerate(counts))
        query = f"SELECT {selected} FROM {quote(place.schema, place.table)}"
        rows, spoilt, *rest = pg_catalog.rows(connection, query)[0]
    failures, by_column = rest[: len(bad)], rest[len(bad) :]
    outcomes = [Outcome(a.name, a.column, count == 0, count) for a, count in zip(assertions, failures, strict=True)]
    return Report(
        [Outcome("not_empty", None, rows > 0), *outcomes],
        rows,
        dict(zip(counted, by_column[0::2], strict=True)),
        dict(zip(counted, by_column[1::2], strict=True)),
        # Rounded down, so that only a flawless table has 100.
        (rows - spoilt) * 10_000 // rows / 100 if rows else 0.0,
    )


def from_great_expectations(validation: Any) -> Report:
    """A report of what Great Expectations' `batch.validate(suite)` returns, or of that result as JSON."""
    results = (validation.to_json_dict() if hasattr(validation, "to_json_dict") else validation)["results"]
    outcomes, rows, nulls = [], None, {}
    for item in results:
        config, found = item["expectation_config"], item.get("result") or {}
        column = config["kwargs"].get("column")
        outcomes.append(Outcome(config["type"], column, bool(item["success"]), found.get("unexpected_count")))
        # With a condition, the counts are of some rows only.
        if not config["kwargs"].get("row_condition"):
            rows = found.get("element_count", rows)
            is_about_nulls = config["type"] == "expect_column_values_to_not_be_null"
            count = found.get("unexpected_count" if is_about_nulls else "missing_count")
            if column and count is not None:
                nulls[column] = count
    return Report(outcomes, rows, nulls)


def _described(outcome: Outcome) -> str:
    rows = f" (bad rows: {outcome.bad_rows})" if outcome.bad_rows else ""
    return f"{outcome.name}{f' on {outcome.column}' if outcome.column else ''}{rows}"
