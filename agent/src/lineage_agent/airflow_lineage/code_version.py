"""A hash of a task's code, which is the same on every host, in every run and for every mapped instance."""

import hashlib
import inspect
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any


def of(task: Any) -> str | None:
    """None if the DAG's file cannot be read."""
    try:
        parts = [Path(task.dag.fileloc).read_bytes()]
    except OSError:
        return None
    if function := getattr(task, "python_callable", None) or getattr(task, "partial_kwargs", {}).get("python_callable"):
        with suppress(OSError, TypeError):
            parts.append(Path(inspect.getfile(inspect.unwrap(function))).read_bytes())
    # The DAG's own copy of the task is neither rendered nor expanded.
    declared = task.dag.task_dict.get(task.task_id)
    expanded = getattr(getattr(declared, "expand_input", None), "value", None)
    for given in (
        vars(declared) if hasattr(declared, "__dict__") else {},
        getattr(declared, "partial_kwargs", None),
        expanded,
    ):
        parts += (_template(task, text) for text in _sql(given, inside=False))
    clean = (part.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n") for part in parts)
    return hashlib.sha256(b"\0".join(clean)).hexdigest()[:16]


def _sql(value: Any, inside: bool) -> Iterator[str]:
    if isinstance(value, dict) and not inside:
        yield from _sql(value.get("sql"), inside=True)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _sql(item, inside)
    elif isinstance(value, str) and inside:
        yield value


def _template(task: Any, text: str) -> bytes:
    """A mapped task still has the name of its file, where another has the content."""
    if text.endswith(tuple(task.template_ext)):
        with suppress(Exception):
            environment = task.dag.get_template_env()
            text = environment.loader.get_source(environment, text)[0]
    return text.encode(errors="replace")
