"""Takes the place of a dbt command for the plan: compiles the nodes that it selects, and runs none."""

import csv
import json
import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Literal

import networkx
from dbt.adapters.factory import get_adapter
from dbt.cli.main import dbtRunner
from dbt.task.run import RunTask
from dbt_common.events.contextvars import task_contextvars

from lineage_agent.airflow_lineage.patching import wrap
from lineage_agent.base import files
from lineage_agent.dbt import arguments, secrets, workspace
from lineage_agent.dbt.results import BUILDS, Results
from lineage_agent.errors import AgentError
from lineage_agent.planning.dbt_project import LOCKING, Compiled, Node
from lineage_agent.tracing.dbt_report import as_new_table
from lineage_agent.tracing.sql.model import Name

_SECONDS = 500
_COMPILED = ("build", "run", "seed", "snapshot", "test")
_WITHOUT_LINEAGE = ("clean", "compile", "debug", "docs", "list", "ls", "parse", "send-events", "source")
_UNKNOWN = ("clone", "init", "retry", "run-operation", "show")
_NOT_CODE = re.compile(r"'[^']*'|\"[^\"]*\"|--.*|/\*[\s\S]*?\*/")
_QUERY = re.compile(r"[\s(]*(select|with|show|describe|desc)\b[^;]*[;\s]*", re.IGNORECASE)
_WRITING = re.compile(r"\b(insert|update|delete|merge|into)\b", re.IGNORECASE)


def main(answer: Path, given: list[str]) -> None:
    words = arguments.without_wrappers(given)
    os.environ |= {
        f"DBT_{prefix}{name}_PATH": str(answer.parent / name)
        for name in ("TARGET", "LOG")
        for prefix in ("", "ENGINE_")
    }
    for option in ("--target-path", "--log-path"):
        words = arguments.take(words, option)[0]
    verb = next((word for word in words if word in (*_COMPILED, *_WITHOUT_LINEAGE, *_UNKNOWN, "deps")), "")
    # In a project that it can write to, deps would change the packages that live tasks use.
    if verb in _WITHOUT_LINEAGE or (verb == "deps" and not workspace.is_read_only(words)):
        found = Compiled()
    elif verb in (*_COMPILED, "deps"):
        with ExitStack() as stack:
            found = _invoke(workspace.writable(words, None, stack))
    else:
        found = Compiled(fault=f"only a run shows what dbt {verb} does")
    files.write(answer, json.dumps(found).encode())


def _invoke(words: list[str]) -> Compiled:
    found: list[Compiled] = []

    def instead(_original: Any, task: Any) -> Any:
        mask = secrets.masker(task.config)
        try:
            compiled = _compile(task)
            found.append(compiled._replace(nodes=[node._replace(fault=mask(node.fault)) for node in compiled.nodes]))
        except Exception as error:
            found.append(Compiled(fault=mask(_reason(error))))
        return task.get_result(results=[], elapsed_time=0, generated_at=None)

    wrap(RunTask, "run", instead)
    sys.argv = ["dbt", *words]  # dbt reads it again
    error = dbtRunner().invoke(words).exception
    return found[0] if found else Compiled(fault=secrets.masker()(_reason(error)) if error else "")


def _compile(task: Any) -> Compiled:
    if task.config.credentials.type == "duckdb":
        raise AgentError(LOCKING)
    _forbid_writing(type(get_adapter(task.config).connections))
    with task_contextvars(project_root=task.config.project_root):
        task._runtime_initialize()
        results = Results(task, _SECONDS)
        with results.warehouse.connected():
            session, nodes = results.warehouse.session(), list(_nodes(task, results))
    warehouse = results.warehouse
    return Compiled(warehouse.namespace, warehouse.dialect, nodes, session, *warehouse.known())


def _forbid_writing(connections: Any) -> None:
    """A macro can send any SQL while it is compiled. On PostgreSQL, the server also refuses a function that writes."""

    def send(original: Callable[..., Any], manager: Any, sql: str, *args: Any, **kwargs: Any) -> Any:
        code = _NOT_CODE.sub(" ", sql)
        if not _QUERY.fullmatch(code) or _WRITING.search(code):
            raise AgentError("a macro sends SQL that may write")
        return original(manager, sql, *args, **kwargs)

    def opened(connection: Any, original: Callable[[Any], Any] = connections.open) -> Any:
        original(connection)
        if getattr(connection.handle, "readonly", True) is None:  # psycopg2's
            connection.handle.readonly = True
        return connection

    for name in ("execute", "add_query"):
        if hasattr(connections, name):
            wrap(connections, name, send)
    connections.open = staticmethod(opened)
    connections.begin = connections.commit = lambda _manager: None


def _nodes(task: Any, results: Results) -> Iterator[Node]:
    selected = {node.unique_id: node for node in task._flattened_nodes if not getattr(node, "is_ephemeral_model", 0)}
    tests: dict[str, tuple[Any, list[Any]]] = {}
    for node in filter(None, map(selected.get, networkx.topological_sort(task.graph.graph))):
        if node.resource_type in BUILDS:
            start = Node(str(node.resource_type), node.unique_id, node.unique_id, _name(node, results))
            parents = [_name(parent, results) for parent in results.parents(node)]
            yield _with_sql(start._replace(existing=_existing(node, task), parents=parents), [node], task, results)
        elif node.resource_type == "test":
            for subject in results.tested(node):
                tests.setdefault(subject.unique_id, (subject, []))[1].append(node)
    for key, (subject, own) in tests.items():
        table = _name(subject, results)
        yield _with_sql(Node("test", f"test.{key.partition('.')[2]}", key, table, parents=[table]), own, task, results)


def _with_sql(start: Node, nodes: Sequence[Any], task: Any, results: Results) -> Node:
    try:
        if start.kind == "seed":
            return start._replace(columns=_header(nodes[0], results.warehouse.dialect))
        if any(node.language != "sql" for node in nodes):
            return start._replace(fault="it is written in Python")
        sql = [task.compiler.compile_node(node, task.manifest, {}, write=False).compiled_code for node in nodes]
    except Exception as error:
        return start._replace(sql=[node.raw_code for node in nodes], fault=_reason(error))
    for text in sql:
        results.warehouse.trace(as_new_table(text))  # so that the catalog is asked for all that it names
    return start._replace(sql=sql)


def _name(node: Any, results: Results) -> Name:
    found = results.warehouse.trace(f"SELECT * FROM {node.relation_name}")
    if not found.inputs:
        raise AgentError("; ".join(item.reason for item in found.unresolved))
    return found.inputs[0].name


def _header(seed: Any, dialect: str) -> list[str]:
    with Path(seed.root_path, seed.original_file_path).open(encoding="utf-8-sig", newline="") as file:
        names = next(csv.reader(file, delimiter=seed.config.delimiter))
    # Only Snowflake's adapter leaves them unquoted, and that server then stores them in upper case.
    return [name.upper() for name in names] if dialect == "snowflake" and not seed.config.quote_columns else names


def _existing(node: Any, task: Any) -> Literal["replaced", "extended", "kept"]:
    config = node.config
    if config.materialized == "snapshot":
        return "extended"
    refreshed = getattr(task.args, "FULL_REFRESH", False) if config.full_refresh is None else config.full_refresh
    if config.materialized != "incremental" or refreshed or config.on_schema_change == "sync_all_columns":
        return "replaced"
    return "extended" if config.on_schema_change == "append_new_columns" else "kept"


def _reason(error: BaseException) -> str:
    return str(error) if isinstance(error, AgentError) else f"dbt cannot compile it: {error}"


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
