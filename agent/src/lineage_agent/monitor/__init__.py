"""Watches a host, its lineage and its declared tables, and keeps what it finds.

The two functions here ask the host's monitor, and need nothing but the standard library.
"""

from lineage_agent.monitor.client import run_declared, run_monitor

__all__ = ["run_declared", "run_monitor"]
