"""Tells the user's DAG files from other files, and from those that the collection adds."""

from __future__ import annotations

from pathlib import Path

SUFFIXES = (".py", ".zip")
_OURS = ("lineage_canary.", "lineage_examples/")
_LITTER = ("__pycache__", ".git", ".venv", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".DS_Store")


def is_users(name: str) -> bool:
    """``name`` starts below the folder of the DAGs."""
    return name.endswith(SUFFIXES) and not name.startswith(_OURS)


def is_litter(path: Path) -> bool:
    return path.name in _LITTER or path.suffix == ".pyc"


def may_define_dag(path: Path) -> bool:
    """Airflow's own test of which files to parse."""
    if path.suffix not in SUFFIXES or not path.is_file():
        return False
    text = path.read_bytes().lower()
    return path.suffix == ".zip" or (b"airflow" in text and (b"dag" in text or b"asset" in text))
