"""What was added to an Airflow that was already there.

Each thing is written here before it is made, and struck out after it is gone, so a killed play leaves nothing unknown.
"""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from ...host import files
from ...host.task import STATE, TaskError

FILE = STATE / "airflow-existing.json"


@dataclass
class Record:
    airflow: dict[str, Any] = field(default_factory=dict)  # the options that it was last found by
    found: dict[str, str] = field(default_factory=dict)  # the versions of the owner's packages
    packages: dict[str, dict[str, Any]] = field(default_factory=dict)  # version, info, files and complete
    files: list[str] = field(default_factory=list)
    folders: list[str] = field(default_factory=list)
    members: list[str] = field(default_factory=list)
    spools: list[str] = field(default_factory=list)
    stale: dict[str, str] = field(default_factory=dict)  # by unit, the invocation that has the old settings

    @classmethod
    def load(cls) -> Record:
        try:
            return cls(**json.loads(FILE.read_bytes()))
        except FileNotFoundError:
            return cls()
        except (ValueError, TypeError) as error:
            raise TaskError(f"{FILE} is damaged ({error}), so what was added is unknown. Restore it.") from error

    def save(self) -> None:
        if self == Record():
            for path in (FILE, *FILE.parent.glob(f".{FILE.name}.*")):
                path.unlink(missing_ok=True)
        elif self != Record.load():
            FILE.parent.mkdir(parents=True, exist_ok=True)
            files.write(FILE, json.dumps(asdict(self)), 0o600)

    def note_folders(self, paths: list[Path]) -> None:
        """The folders that these files will bring into being, with those for their bytecode."""
        wanted = {parent for path in paths for parent in path.parents}
        wanted |= {path.parent / "__pycache__" for path in paths if path.suffix == ".py"}
        self.folders = sorted({*self.folders, *(str(folder) for folder in wanted if not folder.exists())})
