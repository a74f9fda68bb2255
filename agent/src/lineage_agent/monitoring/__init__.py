"""Watches hosts, lineage and tables, and alerts on what it finds."""
