"""Watches a host, its lineage and its declared tables, and keeps what it finds."""
