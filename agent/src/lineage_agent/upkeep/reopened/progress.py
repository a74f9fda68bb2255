"""What one pass leaves for the next: how far it read, and the runs that would not close."""

import json
import logging
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from lineage_agent.base import files

ATTEMPTS = 6
_FORGET_SECONDS = 30 * 86400

log = logging.getLogger(__name__)


@dataclass
class Progress:
    path: Path
    read_until: datetime | None = None
    tries: dict[str, tuple[int, float]] = field(default_factory=dict)  # by run: how many, and when the last was

    @classmethod
    def load(cls, path: Path) -> "Progress":
        try:
            saved = json.loads(path.read_bytes())
            tries = {run: (int(count), float(at)) for run, (count, at) in saved["tries"].items()}
            return cls(path, datetime.fromisoformat(saved["read_until"]) if saved["read_until"] else None, tries)
        except FileNotFoundError:
            return cls(path)
        except (ValueError, TypeError, KeyError, AttributeError):
            log.warning("%s is damaged. Starting anew.", path)
            return cls(path)

    def save(self) -> None:
        files.write(self.path, json.dumps({"read_until": self.read_until, "tries": self.tries}, default=str).encode())

    def due(self, now: float) -> list[str]:
        """The waits are 1, 4, 16, 64 and 256 minutes."""
        waiting = self.tries.items()
        return [run for run, (count, at) in waiting if count < ATTEMPTS and now >= at + 60 * 4 ** (count - 1)]

    def count_try(self, run: str, now: float) -> int:
        count = self.tries.get(run, (0, now))[0] + 1
        self.tries[run] = (count, now)
        return count

    def forget_old(self, now: float) -> None:
        self.tries = {run: tried for run, tried in self.tries.items() if now - tried[1] < _FORGET_SECONDS}
