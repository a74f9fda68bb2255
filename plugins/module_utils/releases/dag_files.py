"""Tells the user's DAG files from those that the collection adds."""

from __future__ import annotations

SUFFIXES = (".py", ".zip")
_OURS = ("lineage_canary.", "lineage_examples/")


def is_users(name: str) -> bool:
    """``name`` starts below the folder of the DAGs."""
    return name.endswith(SUFFIXES) and not name.startswith(_OURS)
