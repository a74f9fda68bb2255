"""Records the SQL that a task runs through hooks.

Airflow's own collector does not tell sessions apart, and one loop with 200 different parameters fills it.
"""

import copy
import importlib
import re
import sys
import threading
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import filterfalse
from types import ModuleType
from typing import Any

from airflow.providers.openlineage.sqlparser import SQLParser

from lineage_agent.airflow_lineage import scope
from lineage_agent.airflow_lineage.patching import wrap
from lineage_agent.tracing.sql.model import MAX_CHARACTERS

MAX_STATEMENTS = 200
_SEND = "send_sql_hook_lineage"
_BLANK = " ;\t\r\n"
_LITERAL = re.compile(r"'[^']*'|\b\d+\b")
_PLAIN = re.compile(r"\s*(INSERT|UPDATE|DELETE|MERGE|SELECT|WITH)\b", re.IGNORECASE)
# What may leave something in the session that later statements depend on.
_LASTS = re.compile(
    r"\b(TEMP|TEMPORARY|pg_temp|search_path|USE|ATTACH|PREPARE|SET\s+(LOCAL\s+|SESSION\s+)?(SCHEMA|ROLE))\b|#\w",
    re.IGNORECASE,
)


@dataclass
class Script:
    """One statement, or several that depend on each other. `rows` has the server's count for each text."""

    hook: Any
    hook_key: Hashable
    database: str | None
    job_id: str | None
    texts: list[str] = field(default_factory=list)
    rows: list[int | None] = field(default_factory=list)


@dataclass
class Recording:
    scripts: list[Script] = field(default_factory=list)
    left_out: int = 0
    _seen: dict[Hashable, tuple[Script, int]] = field(default_factory=dict)
    _characters: int = 0
    # Each thread's latest cursor whose session holds a setting or a temporary table, with its script so far.
    _open: threading.local = field(default_factory=threading.local)

    def add(self, hook: Any, sql: str, session: Any, rows: int | None, database: str | None, job_id: Any) -> None:
        lasts = bool(_LASTS.search(sql))
        # A loop often makes a new hook each time, and writes its values into the statement.
        hook_key = (type(hook), database, *(item for item in vars(hook).items() if isinstance(item[1], str)))
        shape = _LITERAL.sub("?", sql) if _PLAIN.match(sql) and "set_config" not in sql else sql
        latest, before = getattr(self._open, "session", (None, None))
        before = before if session is not None and session is latest else None
        key = (hook_key, shape or job_id, before)
        if key in self._seen:
            script, index = self._seen[key]
            script.rows[index] = None if rows is None else (script.rows[index] or 0) + rows
        elif len(self._seen) >= MAX_STATEMENTS or self._characters + len(sql) > MAX_CHARACTERS:
            self.left_out += 1
        else:
            script, index = self._seen[before] if before else (None, 0)
            if script is None or index + 1 < len(script.texts):
                # A session that goes another way than an earlier one starts a script of its own.
                texts = script.texts[: index + 1] if script else []
                script = Script(copy.copy(hook), hook_key, database, job_id and str(job_id), texts, [None] * len(texts))
                self.scripts.append(script)
            self._seen[key] = script, len(script.texts)
            script.texts.append(sql)
            script.rows.append(rows)
            self._characters += len(sql)
        if lasts or before:
            self._open.session = session, key if key in self._seen else before


recording = Recording()
_heard: set[int] = set()
_installed = False


def start() -> None:
    global recording, _installed
    recording = Recording()
    if not _installed:
        _installed = True
        _install()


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
        if text or job_id:
            recording.add(context, text, cur, known, call.get("default_db"), job_id)
    except Exception:
        recording.left_out += 1
