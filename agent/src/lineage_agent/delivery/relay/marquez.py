"""Repairs for what Marquez cannot store, or stores and then cannot list.

Each repair depends on the value alone, so a name comes out the same in every event and on every host.
"""

import hashlib
import math
import re
from collections.abc import Callable
from typing import Any
from urllib.parse import quote

from lineage_agent.base.events import Event, Json, mapping, objects

# An index row of PostgreSQL holds 2,704 bytes. A name shares one with its namespace, a type with its column.
_NAME_BYTES = 1024
_TYPE_BYTES = 1600
# One index holds a job's namespace and its name twice, and that name starts with its parent's.
_JOB_NAME_BYTES = 512
_JOB_NAMESPACE_BYTES = 200
_COLUMN_CHARACTERS = 255
_UNNAMED = "unnamed"

_NOT_IN_NAMESPACE = re.compile(r"[^a-zA-Z0-9:;=/_.@+-]")
_NOT_IN_URI = re.compile(r'[\s\x00-\x1f\x7f"<>\\^`{|}]|%(?![0-9a-fA-F]{2})')
_NOT_IN_TEXT = re.compile("[\0\ud800-\udfff]")
_SUSPICIOUS_ESCAPE = re.compile(rb"\\u(?:0000|[dD][89a-fA-F])")


def repair(event: Event) -> list[str]:
    """Change event.data, and say what was changed."""
    repairs = _Repairs()
    if event.irregular or _SUSPICIOUS_ESCAPE.search(event.body):
        event.data = repairs.scrub(event.data)
    data = event.data
    repairs.job(mapping(data, "job"))
    for facet in ("parent", "parentRun"):
        repairs.job(mapping(data, "run", "facets", facet, "job"))
    for dataset in (*objects(data, "inputs"), *objects(data, "outputs"), mapping(data, "dataset")):
        if dataset:
            repairs.dataset(dataset)
    return list(repairs.made)


class _Repairs:
    def __init__(self) -> None:
        self.made: dict[str, None] = {}

    def scrub(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self.scrub(key): self.scrub(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.scrub(item) for item in value]
        if isinstance(value, float) and not math.isfinite(value):
            self.made["replaced NaN or Infinity with null"] = None
            return None
        if isinstance(value, str) and _NOT_IN_TEXT.search(value):
            self.made["replaced NUL or a lone surrogate with U+FFFD"] = None
            return _NOT_IN_TEXT.sub("\ufffd", value)
        return value

    def job(self, job: Json) -> None:
        if job:
            self._fix(job, "namespace", _job_namespace, "a job namespace")
            self._fix(job, "name", _job_name, "a job name")

    def dataset(self, dataset: Json) -> None:
        self._identifier(dataset)
        if not (facets := mapping(dataset, "facets")):
            return
        for alias in objects(facets, "symlinks", "identifiers"):
            self._identifier(alias)
        if source := mapping(facets, "dataSource"):
            if source.get("name") is None:
                source["name"] = dataset.get("namespace") or _UNNAMED
                self.made["named a data source after its namespace"] = None
            self._fix(source, "name", _name, "a data source name")
            self._fix(source, "uri", _uri, "a data source URI")
        for column in objects(facets, "schema", "fields"):
            self._fix(column, "name", _column, "a column name")
            self._fix(column, "type", _type, "a column type")
        lineage = mapping(facets, "columnLineage", "fields")
        for name in list(lineage):
            self._fix(mapping(lineage, name), "transformationType", _label, "a transformation type")
            for source in objects(lineage, name, "inputFields"):
                self._identifier(source)
                self._fix(source, "field", _column, "a column name")
            if (fixed := _column(name)) != name:
                lineage[fixed] = lineage.pop(name)
                self.made["rewrote a column name"] = None

    def _identifier(self, dataset: Json) -> None:
        self._fix(dataset, "namespace", dataset_namespace, "a dataset namespace")
        self._fix(dataset, "name", _name, "a dataset name")

    def _fix(self, node: Json, key: str, rule: Callable[[str], str], what: str) -> None:
        value = node.get(key)
        if isinstance(value, str) and (fixed := rule(value)) != value:
            node[key] = fixed
            self.made[f"rewrote {what}"] = None


def dataset_namespace(value: str) -> str:
    # A URL's options are no part of a dataset's identity. Without them the name matches other producers'.
    return _name(_NOT_IN_NAMESPACE.sub(_stand_in, value.partition("?")[0] if "://" in value else value))


def _job_namespace(value: str) -> str:
    return _name(_NOT_IN_NAMESPACE.sub(_stand_in, value), _JOB_NAMESPACE_BYTES)


def _stand_in(found: re.Match[str]) -> str:
    """Letters of other scripts are spelled out, or all names of one length would be one namespace."""
    code = ord(found[0])
    return "_" if code < 0x80 else f"_u{code:04x}" if code <= 0xFFFF else f"_U{code:08x}"


def _job_name(value: str) -> str:
    return _name(value, _JOB_NAME_BYTES)


def _name(value: str, limit: int = _NAME_BYTES) -> str:
    return _fit_bytes(value, limit) if value.strip() else _UNNAMED


def _uri(value: str) -> str:
    return _NOT_IN_URI.sub(lambda found: quote(found[0]), value)


def _type(value: str) -> str:
    return _fit_bytes(value, _TYPE_BYTES)


def _column(value: str) -> str:
    return _label(value) if value.strip() else _UNNAMED


def _label(value: str) -> str:
    if len(value) <= _COLUMN_CHARACTERS:
        return value
    mark = _mark(value)
    return value[: _COLUMN_CHARACTERS - len(mark)] + mark


def _fit_bytes(value: str, limit: int) -> str:
    if len(value) * 4 <= limit or len(encoded := value.encode()) <= limit:
        return value
    mark = _mark(value)
    return encoded[: limit - len(mark)].decode(errors="ignore") + mark


def _mark(value: str) -> str:
    """Keeps apart two long names that start alike."""
    return "..." + hashlib.sha256(value.encode()).hexdigest()[:12]
