"""Stores what was added to someone else's installation.

Each thing is recorded before it is made, and struck out after it is gone, so a killed play leaves nothing unknown.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeVar

from ..host import files
from ..host.task import TaskError

T = TypeVar("T")


def load(path: Path, kind: Callable[..., T]) -> T:
    """`kind` is a dataclass whose fields are the stored keys."""
    try:
        return kind(**json.loads(path.read_bytes()))
    except FileNotFoundError:
        return kind()
    except (ValueError, TypeError) as error:
        raise TaskError(f"{path} is damaged ({error}), so what was added is unknown. Restore it.") from error


def save(path: Path, record: Any) -> None:
    """An empty record leaves no file, nor what a killed write left beside it."""
    content = asdict(record)
    if not any(content.values()):
        for file in (path, *path.parent.glob(f".{path.name}.*")):
            file.unlink(missing_ok=True)
    elif json.loads(text := json.dumps(content, indent=1)) != files.read_json(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        files.write(path, text, 0o600)


def new_folders(paths: Iterable[Path]) -> set[Path]:
    """The folders that these files will bring into being."""
    return {folder for path in paths for folder in path.parents if not folder.exists()}
