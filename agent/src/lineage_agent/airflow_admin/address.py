"""Airflow's hostname_callable."""

import os


def hostname() -> str:
    """The webserver fetches a task's log from this name. A host's own name for itself often does not resolve."""
    return os.environ["LINEAGE_STACK_ADDRESS"]
