"""Names of event files. A name holds the event's place in the order and its size, so a listing needs no stat."""

import hashlib
import os
import re

BLOCK = 4096

# No clock gives a stamp this low, so events that are sent again sort before all others.
_FIRST_LIVE_STAMP = 10**16
_NAME = re.compile(r"[0-8][0-9]{18}-[0-9a-f]{12}-[0-9]{1,9}\.json")


def new(stamp: int, size: int) -> str:
    return f"{stamp:019d}-{os.urandom(6).hex()}-{size}.json"


def after(name: str, size: int) -> str:
    """A name that sorts directly after another."""
    return f"{name[:20]}{(int(name[20:32], 16) + 1) % 16**12:012x}-{size}.json"


def resent(stamp: int, size: int, kept: bool) -> str:
    """`stamp` is in microseconds. `kept` says that this spool has the event among its delivered ones."""
    return f"{stamp % _FIRST_LIVE_STAMP:019d}-{0 if kept else 8}{0:011d}-{size}.json"


def is_resent(name: str) -> bool:
    return stamp(name) < _FIRST_LIVE_STAMP


def is_kept(name: str) -> bool:
    return is_resent(name) and name[20] == "0"


def of_run(run: str) -> str:
    return hashlib.sha256(run.encode(errors="replace")).hexdigest()[:32]


def is_event(name: str) -> bool:
    return _NAME.fullmatch(name) is not None


def stamp(name: str) -> int:
    return int(name[:19])


def cost(name: str) -> int:
    return on_disk(int(name[33:-5]))


def on_disk(size: int) -> int:
    return -(-size // BLOCK) * BLOCK
