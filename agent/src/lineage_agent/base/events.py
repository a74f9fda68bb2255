"""Reads OpenLineage events without trusting their shape."""

import codecs
import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]

MAX_DEPTH = 200
FINAL_TYPES = ("COMPLETE", "FAIL", "ABORT")

# Windows tools start a file with one of these.
_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


class InvalidEventError(ValueError):
    """The bytes are no event. The message never quotes them."""


@dataclass(slots=True)
class Event:
    """An event, and the bytes that it came from."""

    body: bytes
    data: Json
    # It took the lenient parser, for example because of NaN.
    irregular: bool = False
    # Set once the event is masked: its bytes before aliases and repairs.
    masked: bytes | None = None

    @property
    def run_id(self) -> str | None:
        return text(self.data, "run", "runId")

    @property
    def is_final(self) -> bool:
        return self.data.get("eventType") in FINAL_TYPES

    def encode(self) -> None:
        """Make the bytes follow a change of the data."""
        self.body = json.dumps(self.data, separators=(",", ":")).encode()


def _refuse_constant(name: str) -> None:
    raise ValueError(name)


_decode_strictly = json.JSONDecoder(parse_constant=_refuse_constant).decode


def parse(body: bytes, decode: Callable[[str], Any] = _decode_strictly) -> Event:
    """NaN and Infinity pass, because Python's client writes them. `decode` must refuse them with a ValueError."""
    too_deep = f"the event is nested more than {MAX_DEPTH} levels deep"
    try:
        if body.startswith(_BYTE_ORDER_MARKS):
            body = body.decode("utf-8-sig" if body.startswith(codecs.BOM_UTF8) else "utf-16").encode()
        data, irregular = _decode(body.decode(), decode)
    except RecursionError:
        raise InvalidEventError(too_deep) from None
    except UnicodeDecodeError as error:
        raise InvalidEventError(f"the event is not UTF-8 at byte {error.start}") from None
    except ValueError as error:
        raise InvalidEventError(f"the event is not JSON: {error}") from None
    if not isinstance(data, dict):
        raise InvalidEventError("the event is not a JSON object; send one event at a time")
    if body.count(b"{") + body.count(b"[") > MAX_DEPTH and _is_too_deep(data):
        raise InvalidEventError(too_deep)
    return Event(body, data, irregular)


def _decode(source: str, decode: Callable[[str], Any]) -> tuple[Any, bool]:
    try:
        return decode(source), False
    except ValueError:
        return json.loads(source), True


def _is_too_deep(data: Json) -> bool:
    level: list[Any] = [data]
    for _ in range(MAX_DEPTH):
        level = [
            child
            for node in level
            for child in (node.values() if isinstance(node, dict) else node)
            if isinstance(child, dict | list)
        ]
        if not level:
            return False
    return True


def _at(node: Any, path: tuple[str, ...]) -> Any:
    for key in path:
        if not isinstance(node, dict):
            return None
        node = node.get(key)
    return node


def text(node: Any, *path: str) -> str | None:
    """The string at a path, if there is one."""
    value = _at(node, path)
    return value if isinstance(value, str) else None


def mapping(node: Any, *path: str) -> Json:
    """The object at a path, or an empty one."""
    value = _at(node, path)
    return value if isinstance(value, dict) else {}


def objects(node: Any, *path: str) -> list[Json]:
    """The objects in the array at a path."""
    value = _at(node, path)
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
