"""Finds out what a task read and wrote."""
