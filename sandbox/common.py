"""What every part of the sandbox needs: its folder, its error, its voice and its locks."""

import fcntl
import hashlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
STATE = ROOT / ".sandbox"
# Checkouts whose .sandbox is a link to one folder share its stacks.
CHECKOUT = hashlib.sha256(bytes(STATE.resolve().parent)).hexdigest()[:8]


class SandboxError(Exception):
    """A failure whose message names the cause and what to do."""


def say(message: str) -> None:
    sys.stderr.write(f"sandbox: {message}\n")
    sys.stderr.flush()


def tail(output: str, lines: int = 20) -> str:
    return "\n".join(output.strip().splitlines()[-lines:])


@contextmanager
def locked(name: str) -> Iterator[None]:
    """Wait for other threads and processes of this checkout that work on the same thing."""
    folder = STATE / ".locks"
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / name).open("w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield
