"""The results of a dbt task as jobs: one for each model, seed and snapshot, and one for the tests of each."""

import hashlib
import time
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from functools import partial
from typing import Any

from lineage_agent.dbt.warehouse import Warehouse
from lineage_agent.tracing.dbt_report import Assertion, Job, as_new_table
from lineage_agent.tracing.sql.model import Lineage, Name, Output, Source, Table, Unresolved

BUILDS = ("model", "seed", "snapshot")
_VERDICTS = {"pass": True, "warn": False, "fail": False}
_IDLE = ("skipped", "no-op", "reused")


class Results:
    def __init__(self, task: Any, seconds: float) -> None:
        self._manifest, self._deadline = task.manifest, time.monotonic() + seconds
        self._results = [result for result in task.node_results if result and str(result.status) not in _IDLE]
        self._tables: dict[str, Table | None] = {}
        self.warehouse = Warehouse(task.config, task.manifest, self._deadline)

    def code(self) -> str:
        """It covers the project, so that the graph drops the edges of a model that was removed."""
        parts = [f"{key} {node.relation_name} {node.raw_code}" for key, node in self._manifest.nodes.items()]
        parts += [f"{key} {source.relation_name}" for key, source in self._manifest.sources.items()]
        parts += [macro.macro_sql for macro in self._manifest.macros.values()]
        return hashlib.sha256("\0".join(sorted(parts)).encode(errors="replace")).hexdigest()[:16]

    def collect(self, jobs: list[Job], faults: list[str]) -> None:
        """Fills the lists step by step, so that they keep what was done when the time is up."""
        steps = list(self._steps())
        with self.warehouse.connected():
            for done, (node, step) in enumerate(steps):
                if time.monotonic() > self._deadline:
                    faults.append(f"the time limit was reached with {len(steps) - done} of dbt's nodes left")
                    break
                try:
                    jobs.append(step())
                except Exception as error:
                    faults.append(f"{node.unique_id} is left out: {type(error).__name__}: {error}")

    def _steps(self) -> Iterator[tuple[Any, Callable[[], Job]]]:
        tests: dict[str, list[Any]] = {}
        for result in self._results:
            if result.node.resource_type in BUILDS:
                yield result.node, partial(self._build, result)
            elif result.node.resource_type in ("test", "source"):
                for node in self.tested(result.node):
                    tests.setdefault(node.unique_id, []).append(result)
        for key, results in tests.items():
            yield self._node(key), partial(self._tests, self._node(key), results)

    def _build(self, result: Any) -> Job:
        node, succeeded = result.node, str(result.status) == "success"
        sql = getattr(node, "compiled_code", None) if getattr(node, "language", "sql") == "sql" else None
        target = self._table(node, is_there=True) if succeeded else self._table(node)
        traced = self.warehouse.trace(as_new_table(sql)) if sql else Lineage()
        made = traced.outputs[0] if traced.outputs else None
        name = target.name if target else None
        unresolved = [u._replace(table=name) if made and u.table == made.table.name else u for u in traced.unresolved]
        if node.resource_type != "seed" and succeeded and not sql:
            unresolved.append(Unresolved(name, "", "dbt has no SQL for this model"))

        # A model may have failed because a table that it names does not exist.
        inputs = {table.name: table for table in traced.inputs if table.columns or succeeded}
        for parent in self.parents(node):
            if (table := self._table(parent)) and (table.name in inputs or unresolved or not made):
                inputs[table.name] = table
        outputs = [self._output(node, target, made)] if succeeded and target else []
        # An incremental model looks at its own table to choose its rows. That is no edge.
        if name and not any(s.table == name for o in outputs for sources in o.columns.values() for s in sources):
            inputs.pop(name, None)
        if succeeded and not (target and target.columns):
            unresolved.append(Unresolved(name, "", f"the catalog has no columns for {node.relation_name}"))

        rows = (result.adapter_response or {}).get("rows_affected")
        return Job(
            str(node.resource_type),
            node.unique_id,
            node.unique_id,
            *_times([result]),
            Lineage(list(inputs.values()), outputs, traced.views, (), unresolved),
            error=None if succeeded else result.message or str(result.status),
            sql=sql,
            description=node.description or None,
            rows=rows if succeeded and isinstance(rows, int) and rows >= 0 else None,
        )

    def _output(self, node: Any, target: Table, made: Output | None) -> Output:
        table = target._replace(kind="view" if node.config.materialized == "view" else "table")
        change: Any = "OVERWRITE" if node.config.materialized in ("table", "view", "seed") else None
        if made is None:
            return Output(table, {}, (), (), change)
        # The table may lack a column of the query, as an incremental one does by default after the query gained it.
        stored = {column.name.lower(): column.name for column in table.columns}
        stored |= {column.name: column.name for column in table.columns}
        columns: dict[str, Sequence[Source]] = {
            own: sources
            for name, sources in made.columns.items()
            if (own := stored.get(name) or stored.get(name.lower()))
        }
        return Output(table, columns, [s for s in made.indirect if s.table != table.name], made.inputs, change)

    def _tests(self, node: Any, results: list[Any]) -> Job:
        table = self._table(node)
        assertions = [found for result in results if table and (found := _assertion(result, table.name))]
        errors = [
            f"{result.node.name}: {result.message or result.status}"
            for result in results
            if str(result.status) not in ("pass", "warn")
        ]
        kind = "freshness" if results[0].node.resource_type == "source" else "test"
        return Job(
            kind,
            f"{kind}.{node.unique_id.partition('.')[2]}",
            node.unique_id,
            *_times(results),
            Lineage([table] if table else []),
            error="\n".join(errors) or None,
            assertions=assertions,
        )

    def tested(self, test: Any) -> list[Any]:
        """What a test is about. One that is written as a query is about all that it reads."""
        if test.resource_type == "source":
            return [test]
        nodes = [self._node(key) for key in test.depends_on.nodes]
        if attached := getattr(test, "attached_node", None):
            nodes = [self._node(attached)]
        elif generic := getattr(test, "test_metadata", None):
            # dbt attaches no test to a source.
            subject = generic.kwargs.get("model", "")
            sources = (node for node in nodes if node and node.resource_type == "source")
            nodes = [node for node in sources if f"source('{node.source_name}', '{node.name}')" in subject]
        return [node for node in nodes if node and node.relation_name and not node.is_ephemeral_model]

    def parents(self, node: Any) -> list[Any]:
        """The tables that it refers to, also through ephemeral models."""
        found, seen, waiting = [], set(), list(node.depends_on_nodes)
        while waiting:
            if (key := waiting.pop()) not in seen and (parent := self._node(key)):
                seen.add(key)
                if parent.is_ephemeral_model:
                    waiting += parent.depends_on_nodes
                elif parent.relation_name:
                    found.append(parent)
        return found

    def _node(self, key: str) -> Any:
        return self._manifest.nodes.get(key) or self._manifest.sources.get(key)

    def _table(self, node: Any, is_there: bool = False) -> Table | None:
        """As the database spells it, with dbt's descriptions. None if the catalog lacks it, unless it `is_there`."""
        if node.unique_id not in self._tables:
            found = self.warehouse.trace(f"SELECT * FROM {node.relation_name}")
            if not found.inputs:
                raise LookupError("; ".join(item.reason for item in found.unresolved))
            described = {name.strip('"`').lower(): column.description for name, column in node.columns.items()}
            table = found.inputs[0]
            columns = [c._replace(description=described.get(c.name.lower()) or c.description) for c in table.columns]
            self._tables[node.unique_id] = table._replace(columns=columns)
        known = self._tables[node.unique_id]
        return known if known and (known.columns or is_there) else None


def _assertion(result: Any, table: Name) -> Assertion | None:
    """None for a test that could not run, which says nothing about the data."""
    node, status = result.node, str(result.status)
    if node.resource_type == "source":
        if status == "runtime error":
            return None
        return Assertion(
            table, "freshness", "freshness", None, status == "pass", "warn" if status == "warn" else "error", None
        )
    if status not in _VERDICTS:
        return None
    generic = getattr(node, "test_metadata", None)
    return Assertion(
        table,
        generic.name if generic else node.name,
        node.name,
        getattr(node, "column_name", None),
        _VERDICTS[status],
        "warn" if status == "warn" else node.config.severity.lower(),
        result.failures,
    )


def _times(results: list[Any]) -> tuple[str, str]:
    """dbt's are in UTC, and do not say so."""
    moments = [at for result in results for step in result.timing for at in (step.started_at, step.completed_at) if at]
    moments = [at.replace(tzinfo=at.tzinfo or UTC) for at in moments] or [datetime.now(UTC)]
    return min(moments).isoformat(), max(moments).isoformat()
