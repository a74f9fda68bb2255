"""A bundle's folder: wheels/, images.tar, and bundle.json, which says what they were made for."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from . import uv

MANIFEST = "bundle.json"
WHEELS = "wheels"
IMAGES = "images.tar"
_KEYS = {"systems", "architecture", "environments", "images", "archive"}


def key(lock: str, packages: list[str]) -> str:
    """Stands for an environment in the manifest, which must not hold the token in a package's URL."""
    return hashlib.sha256(json.dumps([uv.VERSION, lock.split(), sorted(packages)]).encode()).hexdigest()[:16]


def read(folder: Path) -> dict[str, Any]:
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
    except (OSError, ValueError):
        return {}
    return manifest if isinstance(manifest, dict) and manifest.keys() >= _KEYS else {}


def damaged(folder: Path, sizes: Mapping[str, int]) -> list[str]:
    paths = {name: folder / name for name in sizes}
    return [name for name, path in paths.items() if not path.is_file() or path.stat().st_size != sizes[name]]
