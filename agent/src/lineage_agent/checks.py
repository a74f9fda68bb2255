"""Checks for any table of PostgreSQL or DuckDB. A driver is imported only when a check connects with it."""

from lineage_agent.base.shapes import ConfigError
from lineage_agent.monitoring.checks.definitions import Check, Distribution, Freshness, SchemaDrift, Volume
from lineage_agent.monitoring.checks.result import CheckFailedError, Result, Status, raise_for_status
from lineage_agent.monitoring.checks.runner import UrlFile, run_check
from lineage_agent.monitoring.checks.suite import Suite, load_suite

__all__ = [
    "Check",
    "CheckFailedError",
    "ConfigError",
    "Distribution",
    "Freshness",
    "Result",
    "SchemaDrift",
    "Status",
    "Suite",
    "UrlFile",
    "Volume",
    "load_suite",
    "raise_for_status",
    "run_check",
]
