"""Reads lineage back from Marquez."""
