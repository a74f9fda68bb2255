"""Records the SQL that a task runs through hooks.

Airflow's own collector does not tell sessions apart, and one loop with 200 different parameters fills it.
"""

import copy
import importlib
import os
import re
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import filterfalse
from types import ModuleType
from typing import Any

from airflow.providers.openlineage.sqlparser import SQLParser

from lineage_agent.airflow_lineage import scope, tracer_process
from lineage_agent.airflow_lineage.patching import wrap
from lineage_agent.tracing.sql.model import MAX_CHARACTERS

MAX_STATEMENTS = 200
_SEND = "send_sql_hook_lineage"
_BLANK = " ;\t\r\n"
# LIMIT 0 copies no value, so it is another statement than LIMIT 1.
_LITERAL = re.compile(r"'[^']*'|\b(?<!(?i:LIMIT) )0\b|\b[1-9]\d*\b")
_PLAIN = re.compile(r"\s*(INSERT|UPDATE|DELETE|MERGE|SELECT|WITH)\b", re.IGNORECASE)
# What may leave something in the session that later statements depend on.
_LASTS = re.compile(
    r"\b(TEMP|TEMPORARY|pg_temp|search_path|USE|ATTACH|PREPARE|SET\s+(LOCAL\s+|SESSION\s+)?(SCHEMA|ROLE))\b|#\w"
    r"|\A\s*(BEGIN|START\s+TRANSACTION)\b",
    re.IGNORECASE,
)


@dataclass(eq=False)
class Script:
    """One statement, or several that depend on each other. `rows` has the server's count for each text."""

    hook: Any
    hook_key: Any
    database: str | None
    job_id: str | None
    texts: list[str] = field(default_factory=list)
    rows: list[int | None] = field(default_factory=list)


Step = tuple[Script, int]  # a statement, by its place in a script


@dataclass
class _Session:
    """A cursor that holds a setting or a temporary table. `plain` has the steps since the last of those, by shape."""

    cursor: Any
    last: Step | None = None
    plain: dict[str, Step] = field(default_factory=dict)


@dataclass
class Recording:
    scripts: list[Script] = field(default_factory=list)
    left_out: int = 0
    process: int = field(default_factory=os.getpid)
    _steps: dict[Any, Step] = field(default_factory=dict)
    _characters: int = 0
    _thread: threading.local = field(default_factory=threading.local)

    def add(self, hook: Any, sql: str, cursor: Any, rows: int | None, database: str | None, job_id: Any) -> None:
        lasts = bool(_LASTS.search(sql))
        # A loop often makes a new hook each time, and writes its values into the statement.
        hook_key = (type(hook), database, *(item for item in vars(hook).items() if isinstance(item[1], str)))
        shape = _LITERAL.sub("?", sql) if _PLAIN.match(sql) and not lasts else sql
        session = getattr(self._thread, "session", None)
        if cursor is None or session is None or session.cursor is not cursor:
            session = _Session(cursor)
        key = (hook_key, shape or job_id, session.last)
        step = session.plain.get(shape) or self._steps.get(key)
        if step is None:
            if len(self._steps) >= MAX_STATEMENTS or self._characters + len(sql) > MAX_CHARACTERS:
                self.left_out += 1
                return
            script = Script(copy.copy(hook), hook_key, database, job_id and str(job_id))
            step = self._steps[key] = self._append(sql, session.last, script)
        if rows is not None:
            step[0].rows[step[1]] = (step[0].rows[step[1]] or 0) + rows
        if (lasts or session.last) and shape not in session.plain:
            session.last, session.plain = step, {} if lasts else session.plain | {shape: step}
            self._thread.session = session

    def _append(self, sql: str, last: Step | None, new: Script) -> Step:
        """A session that goes another way than an earlier one gets a script of its own."""
        if last and last[1] + 1 == len(last[0].texts):
            script = last[0]
        else:
            script, new.texts = new, last[0].texts[: last[1] + 1] if last else []
            new.rows = [None] * len(new.texts)
            self.scripts.append(new)
        script.texts.append(sql)
        script.rows.append(None)
        self._characters += len(sql)
        return script, len(script.texts) - 1


recording = Recording()
_heard: set[int] = set()
_installed = False


def start() -> None:
    global recording, _installed
    recording = Recording()
    if not _installed:
        _installed = True
        _install()


def are_likely(task: Any) -> bool:
    """Whether the task's Python function names a database's hook. A wrong guess costs only time."""
    function = getattr(task, "python_callable", None)
    names, known = getattr(getattr(function, "__code__", None), "co_names", ()), getattr(function, "__globals__", {})
    return any(isinstance(known.get(name), type) and hasattr(known[name], "get_records") for name in names)


def apart(traced: list[scope.Traced]) -> tuple[list[Script], list[Script]]:
    """The scripts that are an operator's SQL, which is traced already, and all others."""
    texts = [text for script in traced for text in script.texts]
    known = {text.strip(_BLANK) for text in texts}

    def is_known(script: Script) -> bool:
        return all(text.strip(_BLANK) in known for text in script.texts)

    if texts and not all(map(is_known, recording.scripts)):
        with suppress(Exception):  # then the hook could not split it either
            known |= {text.strip(_BLANK) for text in SQLParser.split_sql_string(texts)}
    return list(filter(is_known, recording.scripts)), list(filterfalse(is_known, recording.scripts))


def _install() -> None:
    try:
        module = importlib.import_module("airflow.providers.common.sql.hooks.lineage")
    except ImportError:
        from airflow.providers.common.sql.hooks.sql import DbApiHook

        # The hooks of an older common.sql report nothing. This method serves run, get_records and get_first.
        wrap(DbApiHook, "_run_command", _run_command)
        return
    original = getattr(module, _SEND)
    for loaded in list(sys.modules.values()):
        if type(loaded) is ModuleType and vars(loaded).get(_SEND) is original:
            wrap(loaded, _SEND, _send)
    with suppress(ImportError):
        from airflow.providers.openlineage.utils import sql_hook_lineage

        sql_hook_lineage.emit_lineage_from_sql_extras = _from_collector


def _from_collector(task_instance: Any, sql_extras: list[Any], **_more: Any) -> None:
    """Stands for the provider's own jobs. A hook may also have written to Airflow's collector directly."""
    for extra in sql_extras:
        if id(extra.context) not in _heard:
            _note(extra.context, **extra.value)


def _send(original: Callable[..., None], **call: Any) -> None:
    if not scope.is_extracting():
        _heard.add(id(call.get("context")))
        _note(**call)
        original(**call)


def _run_command(original: Callable[..., Any], hook: Any, cursor: Any, sql: Any, *more: Any, **named: Any) -> Any:
    result = original(hook, cursor, sql, *more, **named)
    if not scope.is_extracting():
        _note(hook, sql, cursor)
    return result


def _note(context: Any = None, sql: Any = None, cur: Any = None, **call: Any) -> None:
    try:
        text = ";\n".join(sql) if isinstance(sql, list) else str(sql or "")
        rows = call["row_count"] if call.get("row_count") is not None else getattr(cur, "rowcount", None)
        job_id = call.get("job_id") or getattr(cur, "query_id", None) or getattr(cur, "sfqid", None)
        known = rows if isinstance(rows, int) and rows >= 0 else None
        if text and not recording.scripts and recording.process == os.getpid():
            tracer_process.prepare()
        if text or job_id:
            recording.add(context, text, cur, known, call.get("default_db"), job_id)
    except Exception:
        recording.left_out += 1
