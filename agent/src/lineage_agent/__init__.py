"""The part of Lineage Stack that runs on hosts. Every Airflow task imports this file, so it imports nothing.

A module with `__all__` is public, for the names that it lists. All else is internal, and may change in any release.
"""
