"""Runs the tracer on the agent's Python. Airflow's has no sqlglot, or a version of its owner's choice."""

import json
import os
import signal
import subprocess
import time
from contextlib import suppress
from typing import Any

from lineage_agent.base import paths
from lineage_agent.tracing.sql.model import MAX_CHARACTERS, Catalog, Lineage, Name, Unresolved, load

# What is left of the time limit once the tracer is ended, to build the event's datasets.
_SHARE_OF_TIME = 0.9

_idle: list["subprocess.Popen[str]"] = []


def prepare() -> None:
    """Lets the tracer load while the task works. It ends with the task's process, or when it has waited a while."""
    if not _idle:
        with suppress(OSError):
            _idle.append(_start())


def dismiss() -> None:
    """Ends it with an empty line. Closing the pipe would not do in a fork, as the task's process has it open too."""
    while _idle:
        pipe: Any = _idle.pop().stdin
        with suppress(BrokenPipeError), pipe:
            pipe.write("\n")


def trace(texts: list[str], dialect: str, catalog: Catalog, deadline: float, has_run: bool = True) -> Lineage:
    if sum(map(len, texts)) > MAX_CHARACTERS:
        return _failure(f"the SQL has more than {MAX_CHARACTERS:,} characters")
    while (seconds := (deadline - time.monotonic()) * _SHARE_OF_TIME) > 0:
        waited = bool(_idle)
        try:
            process = _idle.pop() if waited else _start()
        except OSError as error:
            return _failure(f"the tracer could not start: {error}")
        started = time.monotonic()
        with suppress(BrokenPipeError, json.JSONDecodeError):
            found = _converse(process, [texts, dialect, seconds, *([] if has_run else ["before"])], catalog)
            _idle.append(process)
            return found
        with suppress(BrokenPipeError), process:
            pass  # closes the pipes, and collects its status
        if time.monotonic() - started >= seconds:
            break
        # One that waited for a long task has ended meanwhile.
        if not waited:
            status = process.returncode
            return _failure(f"the tracer ended with {signal.Signals(-status).name if status < 0 else status}")
    return _failure("the time limit for tracing SQL was reached")


def _start() -> "subprocess.Popen[str]":
    python = os.environ.get("LINEAGE_AGENT_PYTHON") or paths.AGENT / "env/bin/python"
    return subprocess.Popen(
        [python, "-P", "-s", "-m", "lineage_agent.tracing.serve"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,  # Airflow 3 holds a task's slot for as long as its own stderr is open
        text=True,
        cwd="/",
        env={"PYTHONPATH": str(paths.SOURCE)},
    )


def _converse(process: Any, message: Any, catalog: Catalog) -> Lineage:
    faults: list[Unresolved] = []
    while True:
        print(json.dumps(message), file=process.stdin, flush=True)
        question, *arguments = json.loads(process.stdout.readline())
        if question == "done":
            found: Lineage = load(Lineage, arguments[0])
            return found._replace(unresolved=[*faults, *found.unresolved])
        if question == "tables":
            arguments = [load(list[Name], arguments[0])]
        try:
            message = [None, getattr(catalog, question)(*arguments)]
        except Exception as error:
            faults.append(Unresolved(None, "", f"the catalog could not be read: {type(error).__name__}: {error}"))
            message = [True, None]


def _failure(reason: str) -> Lineage:
    return Lineage(unresolved=[Unresolved(None, "", reason)])
