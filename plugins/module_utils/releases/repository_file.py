"""Hands a file of an exported commit to the controller."""

from __future__ import annotations

import base64
from pathlib import Path
from typing import Any


def read(path: str, repository: str, check_mode: bool) -> dict[str, Any]:
    """Whoever can push must not get a file of the host quoted, so one outside the repository counts as missing."""
    file = Path(path).resolve()
    inside = file.is_file() and file.is_relative_to(Path(repository).resolve())
    content = base64.b64encode(file.read_bytes()).decode() if inside else None
    return {"changed": False, "content": content}
