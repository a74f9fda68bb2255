"""What checks and alerts remember between runs: a versioned JSON file, with one user at a time."""

import fcntl
import json
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from lineage_agent.base.events import Json
from lineage_agent.base.files import try_lock
from lineage_agent.base.folder import Folder
from lineage_agent.base.shapes import StrPath
from lineage_agent.errors import AgentError

FORMAT = 1
_LOCK_PATIENCE = 120


class StateError(AgentError):
    """The state cannot be read or kept."""


def state_folder(chosen: StrPath | None) -> Path:
    if chosen := chosen or os.environ.get("LINEAGE_STATE_DIR"):
        return Path(chosen)
    return Path(os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state"), "lineage-agent")


class StateFile:
    def __init__(self, path: Path) -> None:
        self.path = path

    @contextmanager
    def locked(self) -> Iterator[None]:
        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            # Read-only, so that a lock file that root made serves the folder's owner too.
            fd = os.open(self.path.with_suffix(".lock"), os.O_RDONLY | os.O_CREAT | os.O_NOFOLLOW, 0o644)
        except OSError as error:
            raise self._unusable(error) from None
        try:
            if not try_lock(fd, _LOCK_PATIENCE):
                raise StateError(f"Another process has held {self.path} for {_LOCK_PATIENCE} s. See what it waits for.")
            yield
        finally:
            # Closing is not enough when another thread forked meanwhile.
            fcntl.flock(fd, fcntl.LOCK_UN)
            os.close(fd)

    def read(self) -> Json | None:
        try:
            data = json.loads(self.path.read_bytes())
        except FileNotFoundError:
            return None
        except OSError as error:
            raise self._unusable(error) from None
        except ValueError:
            raise self.damaged() from None
        if not isinstance(data, dict) or "format" not in data:
            raise self.damaged()
        if data["format"] != FORMAT:
            raise StateError(f"{self.path} has format {data['format']!r}, and this agent reads {FORMAT}. Upgrade it.")
        return data

    def write(self, data: Json) -> None:
        try:
            with closing(Folder.open(self.path.parent)) as folder:
                folder.write(self.path.name, json.dumps({"format": FORMAT} | data, indent=1).encode() + b"\n")
        except OSError as error:
            raise self._unusable(error) from None

    def damaged(self) -> StateError:
        return StateError(f"{self.path} is damaged. Delete it to start afresh.")

    def _unusable(self, error: OSError) -> StateError:
        return StateError(
            f"Cannot keep state in {self.path.parent}: {error.strerror}. Choose a folder that this user can write."
        )
