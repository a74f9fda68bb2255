"""Names of event files. A name holds the event's place in the order and its size, so a listing needs no stat."""

import os
import re

_BLOCK = 4096
_NAME = re.compile(r"[0-8][0-9]{18}-[0-9a-f]{12}-[0-9]{1,9}\.json")


def new(stamp: int, size: int) -> str:
    return f"{stamp:019d}-{os.urandom(6).hex()}-{size}.json"


def after(name: str, size: int) -> str:
    """A name that sorts directly after another."""
    return f"{name[:20]}{(int(name[20:32], 16) + 1) % 16**12:012x}-{size}.json"


def is_event(name: str) -> bool:
    return _NAME.fullmatch(name) is not None


def stamp(name: str) -> int:
    return int(name[:19])


def cost(name: str) -> int:
    return on_disk(int(name[33:-5]))


def on_disk(size: int) -> int:
    return -(-size // _BLOCK) * _BLOCK
