"""Keeps the plan, and what DAGs and templates do through a hook meanwhile, from writing to PostgreSQL."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from lineage_agent.airflow_lineage.patching import wrap


def guard_hooks() -> None:
    """Each transaction is read-only, and not the session: behind a pooler, that would go on to other clients."""
    with suppress(ImportError):
        from airflow.providers.postgres.hooks.postgres import PostgresHook

        wrap(PostgresHook, "get_conn", _connect)
        PostgresHook.set_autocommit = lambda *_args, **_kwargs: None


def _connect(original: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    connection = original(*args, **kwargs)
    setattr(connection, "read_only" if hasattr(connection, "read_only") else "readonly", True)  # psycopg 3 or 2
    return connection
