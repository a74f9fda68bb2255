"""A bundle's folder: wheels/, images.tar, and bundle.json, which says what they were made for and has the locks."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from . import recipe, uv

MANIFEST = "bundle.json"
WHEELS = "wheels"
IMAGES = "images.tar"
_KEYS = {"systems", "architecture", "environments", "images", "archive"}


def key(environment: Mapping[str, Any]) -> str:
    """Stands in the manifest for an environment, which is a ``recipe`` or the text of ``requirements``."""
    words = [recipe.key(environment["recipe"])] if "recipe" in environment else environment["requirements"].split()
    return hashlib.sha256(json.dumps([uv.VERSION, words]).encode()).hexdigest()[:16]


def read(folder: Path) -> dict[str, Any]:
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
    except (OSError, ValueError):
        return {}
    return manifest if isinstance(manifest, dict) and manifest.keys() >= _KEYS else {}


def damaged(folder: Path, sizes: Mapping[str, int]) -> list[str]:
    paths = {name: folder / name for name in sizes}
    return [name for name, path in paths.items() if not path.is_file() or path.stat().st_size != sizes[name]]
