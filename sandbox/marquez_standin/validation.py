"""What Marquez checks in an event before it stores any of it."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from .database import Json
from .refusals import Refusal, unreadable

# A shape is str, datetime, a list of one shape, or a mapping of shapes in which "!" marks a required key.
_FACET = {"_producer!": str, "_schemaURL!": str}
_NAMED = {"namespace!": str, "name!": str}
_DOCUMENTATION = {**_FACET, "description!": str}
_DATASET = {
    **_NAMED,
    "facets": {
        "documentation": _DOCUMENTATION,
        "schema": {**_FACET, "fields": [{"name!": str, "type": str, "description": str}]},
        "dataSource": {**_FACET, "name": str},
        "lifecycleStateChange": _FACET,
        "columnLineage": {**_FACET, "fields": {}},
        "symlinks": {**_FACET, "identifiers": [_NAMED]},
    },
}
_JOB = {
    **_NAMED,
    "facets": {
        "documentation": _DOCUMENTATION,
        "sourceCodeLocation": {**_FACET, "url": str},
        "sql": {**_FACET, "query!": str},
        "jobType": {**_FACET, "processingType!": str, "integration!": str, "jobType!": str},
    },
}
_RUN = {
    "runId!": str,
    "facets": {
        "nominalTime": {**_FACET, "nominalStartTime!": datetime, "nominalEndTime": datetime},
        "parent": {**_FACET, "run!": {"runId!": str}, "job!": _NAMED},
    },
}
_EVENT = {"eventTime!": datetime, "producer!": str}
_JOB_EVENT = {**_EVENT, "job!": _JOB, "inputs": [_DATASET], "outputs": [_DATASET]}
_SHAPES = {
    "RUN_EVENT": {**_JOB_EVENT, "eventType": str, "run!": _RUN},
    "JOB_EVENT": _JOB_EVENT,
    "DATASET_EVENT": {**_EVENT, "dataset!": _DATASET},
}


def parse_time(text: str) -> datetime:
    time = datetime.fromisoformat(text)
    return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)


def kind_of(event: Json) -> str:
    name = str(event.get("schemaURL")).rpartition("/")[2]
    return {"JobEvent": "JOB_EVENT", "DatasetEvent": "DATASET_EVENT"}.get(name, "RUN_EVENT")


def check(event: Json) -> None:
    errors = [f"{path.lstrip('.')} must not be null" for path in _missing(event, _SHAPES[kind_of(event)], "")]
    if errors:
        raise Refusal(422, {"errors": errors})


def _missing(value: Any, shape: Any, path: str) -> Iterator[str]:
    if isinstance(shape, dict) and isinstance(value, dict):
        for marked, inner in shape.items():
            key = marked.rstrip("!")
            if inner is str and isinstance(value.get(key), int | float):
                value[key] = str(value[key]).lower()
            if value.get(key) is not None:
                yield from _missing(value[key], inner, f"{path}.{key}")
            elif key != marked:
                yield f"{path}.{key}"
    elif isinstance(shape, list) and isinstance(value, list):
        for index, item in enumerate(value):
            yield from _missing(item, shape[0], f"{path}[{index}]")
    elif shape is datetime and isinstance(value, str):
        try:
            parse_time(value)
        except ValueError as error:
            raise unreadable(f"Cannot read a time at {path}") from error
    elif not (shape is str and isinstance(value, str)):
        raise unreadable(f"Unexpected type at {path}")
