"""The datasets in Marquez that share a table's name with another."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from .clock import Deadline
from .errors import BrokenHop
from .marquez import Marquez


def candidates(marquez: Mapping[str, Any], timeout: int, check_mode: bool) -> dict[str, Any]:
    """The result of duplicate_datasets."""
    deadline = Deadline(timeout)
    groups = defaultdict(list)
    problem = None
    try:
        for dataset in Marquez(marquez, deadline).datasets():
            name = dataset["name"]
            groups[name if "/" in name else name.rpartition(".")[2]].append(_brief(dataset))
            if deadline.passed:
                problem = f"Marquez did not list its datasets within {timeout} s. Raise the timeout."
                break
    except BrokenHop as failure:
        problem = failure.message
    return {
        "changed": False,
        "read": sum(map(len, groups.values())),
        "datasets": [dataset for group in groups.values() if group[1:] for dataset in group],
        "problem": problem,
    }


def _brief(dataset: Mapping[str, Any]) -> dict[str, Any]:
    columns = {"_".join(field["name"].lower().split()) for field in dataset.get("fields") or []}
    return {
        "namespace": dataset["namespace"],
        "name": dataset["name"],
        # One text, since Ansible's cost grows with the number of values.
        "columns": " ".join(sorted(columns)),
        "version": dataset.get("currentVersion"),
    }
