"""What was added to an Airflow that was already there."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...host.paths import EXISTING_RECORD as FILE
from .. import records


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
        return records.load(FILE, cls)

    def save(self) -> None:
        records.save(FILE, self)

    def note_folders(self, paths: list[Path]) -> None:
        """The folders that these files will bring into being, with those for their bytecode."""
        bytecode = [path.parent / "__pycache__" / path.name for path in paths if path.suffix == ".py"]
        self.folders = sorted({*self.folders, *map(str, records.new_folders(paths + bytecode))})
