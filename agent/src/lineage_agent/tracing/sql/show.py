"""The tracer's result, for people and as JSON."""

from collections.abc import Iterator, Sequence
from typing import Any

from lineage_agent.tracing.sql.model import Lineage, Name, Output, Source


class _Names:
    """A name has its database only where the script names tables of several."""

    def __init__(self, lineage: Lineage) -> None:
        outputs = [*lineage.outputs, *lineage.views]
        names = [
            *(table.name for table in lineage.inputs),
            *(name for output in outputs for name in (output.table.name, *output.inputs)),
        ]
        self._first = 0 if len({name.database for name in names} - {""}) > 1 else 1

    def __call__(self, table: Name | None, column: str = "") -> str:
        return ".".join(filter(None, (*(table or ())[self._first :], column)))

    def of(self, sources: Sequence[Source]) -> list[str]:
        return sorted(self(source.table, source.column) for source in sources)


def as_json(lineage: Lineage) -> dict[str, Any]:
    name = _Names(lineage)

    def columns(outputs: Sequence[Output]) -> dict[str, list[str]]:
        return {
            name(output.table.name, column): name.of(sources)
            for output in outputs
            for column, sources in output.columns.items()
        }

    return {
        "inputs": sorted(name(table.name) for table in lineage.inputs),
        "outputs": sorted(name(output.table.name) for output in lineage.outputs),
        "columns": columns(lineage.outputs),
        "indirect": {
            name(output.table.name): name.of(output.indirect) for output in lineage.outputs if output.indirect
        },
        "unresolved": [{"name": name(item.table, item.column), "reason": item.reason} for item in lineage.unresolved],
        "views": columns(lineage.views),
    }


def as_lines(lineage: Lineage) -> Iterator[str]:
    name = _Names(lineage)
    yield f"Reads: {', '.join(name(table.name) for table in lineage.inputs) or 'no table'}"
    if not lineage.outputs:
        yield "Writes: no table"
    for title, outputs in (("Writes", lineage.outputs), ("View", lineage.views)):
        for output in outputs:
            change = f"from {name(output.previous)}" if output.previous else ""
            change = " ".join(filter(None, [(output.change or "").lower(), change]))
            yield from ("", f"{title}: {name(output.table.name)}" + (f" ({change})" if change else ""))
            width = max(map(len, output.columns), default=0)
            for column, sources in output.columns.items():
                yield f"  {column:<{width}} <- {_listed(sources, name) or 'constants or parameters'}"
            if output.indirect:
                yield f"  Indirect: {_listed(output.indirect, name)}"
    if lineage.unresolved:
        yield from ("", "Unresolved:")
    for item in lineage.unresolved:
        yield "  " + ": ".join(filter(None, (name(item.table, item.column), item.reason)))


def _listed(sources: Sequence[Source], name: _Names) -> str:
    def kinds(source: Source) -> str:
        return "" if list(source.kinds) == ["IDENTITY"] else f" ({', '.join(source.kinds).lower().replace('_', ' ')})"

    return ", ".join(name(source.table, source.column) + kinds(source) for source in sources)
