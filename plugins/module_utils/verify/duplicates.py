"""The datasets in Marquez that share a table's name with another."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from .clock import Deadline
from .errors import BrokenHop
from .lineage import Dataset
from .marquez import Marquez


def candidates(marquez: Mapping[str, Any], timeout: int, check_mode: bool) -> dict[str, Any]:
    """The result of duplicate_datasets."""
    deadline = Deadline(timeout)
    names: dict[Dataset, str] = {}
    found = []
    problem = None
    try:
        reader = Marquez(marquez, deadline)
        names = reader.datasets()
        groups = defaultdict(list)
        for table in sorted(names):
            groups[table.name if "/" in table.name else table.name.rpartition(".")[2]].append(table)
        known: dict[Dataset, dict[str, Any]] = {}
        for table in (table for group in groups.values() if group[1:] for table in group):
            if deadline.passed:
                problem = f"Marquez did not describe its datasets within {timeout} s. Raise the timeout."
                break
            around = {} if table in known else reader.datasets_around(table)
            known |= around
            # A symlink is drawn under its dataset's primary name, and has that dataset's time.
            alike = [node for node in around.values() if node["updatedAt"] == names[table]]
            node = known.get(table) or (alike[0] if len(alike) == 1 else None)
            if node and node.get("lastLifecycleState") != "DROP":
                found.append(_brief(table, node))
    except BrokenHop as failure:
        problem = failure.message
    return {"changed": False, "read": len(names), "datasets": found, "problem": problem}


def _brief(table: Dataset, node: Mapping[str, Any]) -> dict[str, Any]:
    columns = {"_".join(field["name"].lower().split()) for field in node.get("fields") or []}
    return {
        **table._asdict(),
        # One text, since Ansible's cost grows with the number of values.
        "columns": " ".join(sorted(columns)),
        "primary": "{namespace} {name}".format_map(node),
    }
